# The program lists the words itself (app/help.h). It fails where a file's name is wanted.
_myriad() {
    local current=$2 previous=$3 command=() words
    # Bash splits --option=value in three.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current == = ]] && current=
    ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
    if words=$("${1/#\~\//$HOME/}" "${command[@]}" --complete "$previous" "$current" 2>/dev/null); then
        mapfile -t COMPREPLY < <(printf %s "$words" | cut -f1)
    else
        compopt -o default
    fi
}
complete -F _myriad myriad
