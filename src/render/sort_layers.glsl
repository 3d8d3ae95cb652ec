// Ordering a pixel's list of fragments. Define `fragments` first.

bool is_nearer(uint a, uint b)
{
    if (fragments[a - 1].depth != fragments[b - 1].depth)
        return fragments[a - 1].depth > fragments[b - 1].depth;
    return wins_tie(fragments[a - 1].triangle_id, fragments[b - 1].triangle_id);
}

// Relinks a list from near to far by merging runs of doubling length, and returns its new head.
uint sort_layers(uint head)
{
    for (uint run = 1, merges = 2; merges > 1; run *= 2) {
        uint left = head, tail = 0;
        for (merges = 0; left != 0; merges++) {
            uint right = left, left_count = 0, right_count = run;
            for (; left_count < run && right != 0; left_count++)
                right = fragments[right - 1].next;
            while (left_count > 0 || (right_count > 0 && right != 0)) {
                bool from_right = left_count == 0 || (right_count > 0 && right != 0 && is_nearer(right, left));
                uint taken = from_right ? right : left, after = fragments[taken - 1].next;
                if (from_right)
                    right = after, right_count--;
                else
                    left = after, left_count--;
                if (tail == 0)
                    head = taken;
                else
                    fragments[tail - 1].next = taken;
                tail = taken;
            }
            left = right;
        }
        fragments[tail - 1].next = 0;
    }
    return head;
}
