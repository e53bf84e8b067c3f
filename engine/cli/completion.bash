# Completion of the weir command. The options come from its own --help.
# shellcheck shell=bash

_weir_values() {
    case $1 in
    --format) echo table json csv tsv trig nquads ;;
    --input-format) echo turtle trig ntriples nquads rdfxml csv jsonl ;;
    --events) echo graph subject line message file ;;
    --time-unit) echo s ms us ns ;;
    --at-end) echo drain once stop ;;
    --r2r) echo incremental rasqal ;;
    --entailment) echo none rdfs ;;
    esac
}

# Where nothing is offered, bash completes a file's name.
_weir() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} choices
    if [[ $word == = ]]; then
        word=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if ((COMP_CWORD == 1)); then
        choices='run query check explain serve --help --version'
    elif [[ $word == -* ]]; then
        choices="--help $("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z0-9-]+')"
    else
        choices=$(_weir_values "$option")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word" | sort -u)
}

complete -o default -F _weir weir
