# The program lists the words itself (app/help.h). It fails where a file's name is wanted.
function __myriad_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l previous $words[-1]
    set -l lead ''
    if set -l parts (string match -r -- '^(--[^=]+)=(.*)' "$current")
        set previous $parts[2]
        set current $parts[3]
        set lead $previous=
    end
    set -l choices ($words[1] $words[2] --complete "$previous" "$current" 2>/dev/null)
    or set choices (__fish_complete_path "$current")
    printf '%s\n' $lead$choices
end
complete -c myriad -f -a '(__myriad_complete)'
