package main

import (
	"fmt"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of bash, zsh and fish."`
}

func (*completionCmd) Help() string {
	return `Add one of these to your shell's start-up file:

  source <(patchwork completion bash)
  source <(patchwork completion zsh)
  patchwork completion fish | source`
}

// Each script has the shell call patchwork with the line so far in COMP_LINE.
var completionScripts = map[string]string{
	"bash": "complete -o default -C patchwork patchwork\n",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C patchwork patchwork\n",
	"fish": "complete -c patchwork -f -a '(COMP_LINE=(commandline -cp) patchwork)'\n",
}

func (c *completionCmd) Run(con *console) error {
	_, err := fmt.Fprint(con.stdout, completionScripts[c.Shell])
	return err
}

// answerCompletion prints the candidates and exits, if a shell is asking. An
// argument or flag that takes a path has the tag predictor:"file".
func answerCompletion(parser *kong.Kong) {
	kongplete.Complete(parser, kongplete.WithPredictor("file", complete.PredictFiles("*")))
}
