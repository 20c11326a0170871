"""Tab completes in bash, zsh and fish. click knows the commands and flags, and we add their values.

The scripts are our own, because click's lose the flag in `--preset=om`, and cannot offer both words and
files. Each passes the line up to the cursor in `COMP_LINE`. It gets back a line for each whole word that
fits, with any description after a tab, and `:files` if the shell should offer its files too.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress

import click
from click.shell_completion import CompletionItem, ShellComplete, add_completion_class, split_arg_string

from hearts_client.bots import BUILT_IN
from hearts_protocol.errors import Failure
from hearts_protocol.game.rules import OPTIONS, PRESETS
from hearts_server.embed import Config, own_config

Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]

# bash ends a word at = and :, so it is told only the part of each answer that replaces its own word.
_BASH = r"""
%(complete_func)s() {
    local IFS=$'\n' word files=
    COMPREPLY=()
    while read -r word; do
        if [[ $word == :files ]]; then files=1; else COMPREPLY+=("$word"); fi
    done < <(env COMP_LINE="${COMP_LINE:0:COMP_POINT}" COMP_WORD="$2" \
        %(complete_var)s=bash_complete %(prog_name)s 2>/dev/null)
    if [[ $files && ${#COMPREPLY[@]} == 0 ]]; then
        compopt -o default
    elif [[ $files ]]; then
        compopt -o filenames
        while read -r word; do COMPREPLY+=("$word"); done < <(compgen -f -- "$2")
    elif [[ ${COMPREPLY[0]} == *= ]]; then
        compopt -o nospace
    fi
}
complete -F %(complete_func)s %(prog_name)s
"""

_ZSH = r"""#compdef %(prog_name)s
%(complete_func)s() {
    local line word files before=$compstate[nmatches]
    local -a whole unfinished
    for line in ${(f)"$(env COMP_LINE="${words[1,CURRENT-1]} $PREFIX" \
        %(complete_var)s=zsh_complete %(prog_name)s 2>/dev/null)"}; do
        word=${line%%%%$'\t'*}
        case $word in
            :files) files=1 ;;
            *=) unfinished+=("${${line//:/\\:}/$'\t'/:}") ;;
            *) whole+=("${${line//:/\\:}/$'\t'/:}") ;;
        esac
    done
    _describe %(prog_name)s whole -- unfinished -S ''
    if [[ -n $files ]]; then
        compset -P 1 '--*='
        _files
    fi
    (( compstate[nmatches] > before ))
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
    %(complete_func)s "$@"
else
    (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
    compdef %(complete_func)s %(prog_name)s
fi
"""

# For a command that it does not know, fish offers files.
_FISH = r"""
function %(complete_func)s
    set -l typed (commandline -cp)
    set -l token (commandline -ct)
    for line in (env COMP_LINE="$typed" %(complete_var)s=fish_complete %(prog_name)s 2>/dev/null)
        if test "$line" = :files
            complete --do-complete "%(complete_func)s_files $token"
        else
            printf '%%s\n' $line
        end
    end
end
complete --erase --command %(prog_name)s
complete --no-files --command %(prog_name)s --arguments '(%(complete_func)s)'
"""


class _Shell(ShellComplete):
    def get_completion_args(self) -> tuple[list[str], str]:
        # The mark stands for the cursor, so that there is a last word even after a space.
        _, *words, last = split_arg_string(os.environ.get("COMP_LINE", f"{self.prog_name} ") + "^")
        return words, last[:-1]

    def complete(self) -> str:
        words, begun = self.get_completion_args()
        flag, equals, value = begun.partition("=")
        is_joined = flag.startswith("--") and equals
        items = (
            self.get_completions([*words, flag], value) if is_joined else self.get_completions(words, begun)
        )
        prefix = f"{flag}=" if is_joined else ""
        return "\n".join(
            self._line(prefix + item.value, item.help, begun) if item.type == "plain" else ":files"
            for item in items
        )

    def _line(self, word: str, description: str | None, begun: str) -> str:
        return f"{word}\t{' '.join(description.split())}" if description else word


@add_completion_class
class _Bash(_Shell):
    name = "bash"
    source_template = _BASH

    def _line(self, word: str, description: str | None, begun: str) -> str:
        return word[len(begun.removesuffix(os.environ.get("COMP_WORD", begun))) :]


@add_completion_class
class _Zsh(_Shell):
    name = "zsh"
    source_template = _ZSH


@add_completion_class
class _Fish(_Shell):
    name = "fish"
    source_template = _FISH


def _fitting(words: Iterable[str], begun: str) -> list[CompletionItem]:
    return [CompletionItem(each) for each in dict.fromkeys(words) if each.startswith(begun)]


def _config(context: click.Context) -> Config:
    """Read the user's config file for their own presets and bots. A fault in it only means fewer offers."""
    with suppress(Failure), context.scope(cleanup=False):
        return own_config()
    return Config(house={})


def one_of(words: Iterable[str]) -> Completer:
    return lambda _context, _parameter, begun: _fitting(words, begun)


def a_file(_context: click.Context, _parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    return [CompletionItem(begun, type="file")]


def a_bot(context: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    return _fitting(BUILT_IN, begun) + a_file(context, parameter, begun)


def a_house_bot(context: click.Context, parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    return _fitting([*BUILT_IN, *_config(context).house], begun) + a_file(context, parameter, begun)


def a_preset(context: click.Context, _parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    return _fitting([*PRESETS, *_config(context).presets], begun)


def a_rule(_context: click.Context, _parameter: click.Parameter, begun: str) -> list[CompletionItem]:
    """Offer the options' names up to the equals sign, and after it the usual values of the one named."""
    name, equals, _ = begun.partition("=")
    if not equals or name not in OPTIONS:
        return _fitting((f"{each}=" for each in OPTIONS), begun)
    values = OPTIONS[name].values
    shown = map(values.show, values.stops)
    return _fitting((f"{name}={value}" for value in shown if " " not in value), begun)
