#!/usr/bin/env bash
# complete.sh SHELL PREFIX LINE: what the terminal shows after LINE and two tabs, with PREFIX's completions.
set -euo pipefail

tmux() { command tmux -S ".terminal-$$" -f /dev/null "$@"; }
await() {
    for _ in $(seq 200); do
        tmux capture-pane -p | grep -q "$1" && return
        sleep 0.05
    done
    return 1
}

if [[ $1 == zsh ]]; then
    shell='zsh -f'
    setup="fpath=($2/share/zsh/site-functions \$fpath); autoload compinit; compinit -uD; setopt no_automenu"
else
    shell='bash --norc'
    setup="XDG_DATA_DIRS=$2/share:/usr/share; . /usr/share/bash-completion/bash_completion"
fi
tmux new-session -d -x 120 -y 100 "$shell"
trap 'tmux kill-server' EXIT
tmux send-keys "HISTFILE=; PATH=$2/bin:\$PATH; $setup; clear; PS1=\"ready \$((1 + 1)) \"" Enter
await 'ready 2'
tmux send-keys "$3" Tab Tab DONE
await DONE
tmux capture-pane -p
