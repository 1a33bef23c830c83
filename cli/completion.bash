# bash completion for lateconf. Commands, options and setting names all come from the program itself.
_lateconf() {
  local program=$1 word=$2 previous=$3 command='' candidates='' config_options=() index
  for ((index = 1; index < COMP_CWORD; index++)); do
    case ${COMP_WORDS[index]} in
      --) return ;;
      --definitions | --ansible | -c | --config) config_options+=("${COMP_WORDS[index]}" "${COMP_WORDS[++index]/#\~/$HOME}") ;;
      [a-z]*) command=${command:-${COMP_WORDS[index]}} ;;
    esac
  done
  case $previous:$word:$command in
    --definitions:* | --ansible:* | -c:* | --config:* | --rules:* | --from:* | --env-file:*) return ;;
    -t:* | --type:*) candidates="base all $("$program" dump --help | tr -s ' \n' ' ' | sed 's/.*a type of plugin: \([a-z ]*\).*/\1/')" ;;
    -f:* | --format:* | --to:*) candidates=$("$program" "$command" --help | sed -n 's/.*--\(format\|to\) TEXT:{\(.*\)}.*/\2/p' | tr , ' ') ;;
    *:-*:*) candidates=$("$program" ${command:+"$command"} --help | grep -o -- '--[a-z][a-z-]*' | sort -u) ;;
    *:) candidates=$("$program" --help | sed -n '/^Subcommands/I,/^Examples/s/^  \([a-z]*\)  .*/\1/p') ;;
    *:get | *:explain) candidates=$("$program" list -t all --format names "${config_options[@]}" 2>/dev/null) ;;
  esac
  # compgen -W would expand shell syntax in the names of a definitions file.
  COMPREPLY=()
  while read -r; do
    [[ ${REPLY^^} != "${word^^}"* || -z $REPLY ]] || printf -v "COMPREPLY[${#COMPREPLY[@]}]" %q "$REPLY"
  done <<<"${candidates// /$'\n'}"
}
complete -o default -F _lateconf lateconf
