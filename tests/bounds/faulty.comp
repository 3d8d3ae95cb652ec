// Makes one access of the chosen kind, to a place that has four elements.
#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 1) in;
layout(buffer_reference) buffer Words
{
    uint items[];
};
layout(push_constant) uniform Parameters
{
    Words by_address;
    uint kind, index;
};
layout(binding = 1) buffer Bound
{
    uint result, bound[];
};
shared uint group[4];

void main()
{
    if (kind == 0)
        result = bound[index];
    else if (kind == 1)
        result = atomicAdd(group[index], 1);
    else if (kind == 2)
        result = by_address.items[index];
    else if (kind == 3)
        by_address.items[index] = 1;
    else
        atomicMax(by_address.items[index], 1);
}
