# Completion for arrayd and arrayctl. It reads their commands and options from their --help.
# shellcheck shell=bash

# Takes the help and a pattern of headings. Prints the terms under them, without their meanings.
_arrayd_terms() {
    sed -En "/^($2):/,/^\$/ { /^  [^ ]/ { s/^  //; s/  .*//; p; }; }" <<<"$1"
}

_arrayd_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@")
}

# Takes the help's name for a value, the whole word so far, and the part of it to complete.
_arrayd_value() {
    case $1:$2 in
    FILE:* | ADDRESS:unix:*) compopt -o filenames 2>/dev/null; _arrayd_offer -f -- "$3" ;;
    FOLDER:*) compopt -o filenames 2>/dev/null; _arrayd_offer -d -- "$3" ;;
    USER:*) _arrayd_offer -u -- "$3" ;;
    GROUP:*) _arrayd_offer -g -- "$3" ;;
    LEVEL:*) _arrayd_offer -W 'error warning info debug' -- "$3" ;;
    MODE:*) _arrayd_offer -W 'auto compiled interpreted' -- "$3" ;;
    esac
}

_arrayd() {
    local help words current='' line=${COMP_LINE:0:COMP_POINT}
    COMPREPLY=()
    help=$("${1/#\~\//$HOME/}" --help 2>/dev/null) || return 0
    # COMP_WORDS would be cut at every : and =. Without -r, a backslash keeps a space in its word.
    # shellcheck disable=SC2162
    read -a words <<<"$line."
    current=${words[-1]%.}

    local option value
    local -A values=()
    while read -r option value; do
        [[ $option == *, ]] || values[$option]=$value
    done < <(_arrayd_terms "$help" 'Settings|Options')

    local word given=() awaited=''
    for word in "${words[@]:1:${#words[@]}-2}"; do
        if [[ $awaited ]]; then
            awaited=''
        elif [[ $word == -* ]]; then
            awaited=${values[$word]:-}
        else
            given+=("$word")
        fi
    done
    if [[ -z $awaited && $current == --*=* ]]; then
        awaited=${values[${current%%=*}]:-} current=${current#*=}
    fi
    if [[ $awaited ]]; then
        _arrayd_value "$awaited" "$current" "$2"
        return 0
    fi

    # What each command that fits the words so far takes next.
    local synopsis parts i next=() options=(--help --version)
    while read -r synopsis; do
        read -ra parts <<<"${synopsis%%--*}"
        for i in "${!given[@]}"; do
            [[ ${parts[i]:-} == "${given[i]}" || ${parts[i]:-} == [[:upper:]]* ]] || continue 2
        done
        word=${parts[${#given[@]}]:-}
        [[ $word != [[:alpha:]]* ]] || next+=("$word")
        for word in ${synopsis//[][]/}; do
            [[ $word != --* ]] || options+=("$word")
        done
    done < <(_arrayd_terms "$help" Commands)
    # An option that no command names goes with all of them.
    synopsis=$(_arrayd_terms "$help" Commands)
    for option in "${!values[@]}"; do
        [[ $synopsis == *"$option"* ]] || options+=("$option")
    done

    if [[ $current == -* || ${#next[@]} == 0 ]]; then
        _arrayd_offer -W "${options[*]}" -- "$2"
        return 0
    fi
    for word in "${next[@]}"; do
        if [[ $word == [[:upper:]]* ]]; then
            _arrayd_value "$word" "$current" "$2"
        elif [[ $word == "$2"* ]]; then
            COMPREPLY+=("$word")
        fi
    done
}

complete -F _arrayd arrayd arrayctl
