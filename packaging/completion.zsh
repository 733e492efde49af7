#compdef tracemill
# Completions of tracemill for zsh.

local -a valued targeted summaries specs
local -i at dashes=$words[(i)--]

# _tracemill_specs COMMAND sets `specs`, for _arguments.
# @TABLES@

# The command is the first word that is no flag and no flag's value.
for (( at = 2; at < CURRENT; at++ )); do
	[[ $words[at] == -* ]] || break
	(( $valued[(Ie)$words[at]] )) && (( at++ ))
done

if (( at == CURRENT )) && [[ $PREFIX != -* ]]; then
	_describe command summaries
elif (( at >= CURRENT )); then
	_arguments $specs
elif (( dashes < CURRENT && $targeted[(Ie)$words[at]] )); then
	shift dashes words
	(( CURRENT -= dashes ))
	_normal
else
	_tracemill_specs $words[at]
	words[at]=()
	(( CURRENT-- ))
	_arguments -S $specs
fi
