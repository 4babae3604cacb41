# shellcheck shell=bash
# Completes commands and options from the program's --help, and leaves the rest to file names.
_lambent() {
  local word=$2 words=
  if [[ $word == -* ]]; then
    words=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD > 1}" --help 2>/dev/null | sed -n 's/^ *\(-.,\)\? *\(--[a-z-]*\).*/\2/p')
  elif ((COMP_CWORD == 1)); then
    words=$("$1" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
  elif [[ ${COMP_WORDS[1]} == materials || ${COMP_LINE:0:COMP_POINT} == *library:"${word#:}" ]]; then
    words=$("$1" materials | awk '{ sub(/^library:/, "", $1); print $1 }')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "${word#:}")
}
complete -o default -F _lambent lambent
