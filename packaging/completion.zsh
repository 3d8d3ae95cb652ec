#compdef myriad
# The program lists the words itself (app/help.h). It fails where a file's name is wanted.
local previous=$words[CURRENT-1] listing
local -a subcommand choices
compset -P 1 '--*=' && previous=${IPREFIX%=}
((CURRENT > 2)) && subcommand=($words[2])
if listing=$(${~words[1]} $subcommand --complete "$previous" "$PREFIX" 2>/dev/null); then
    choices=(${(f)listing//$'\t'/:})
    _describe myriad choices
else
    _files
fi
