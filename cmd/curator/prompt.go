package main

import (
	"bufio"
	"context"
	"strings"

	"curator/internal/hint"
)

// canAsk reports whether a person is there to answer.
func (a *app) canAsk() bool { return !a.json && isTerminal(a.stdin) && isTerminal(a.stderr) }

// ask repeats a question until the answer starts one of the choices. An empty answer, or none, is the last choice.
func (a *app) ask(question string, choices ...string) string {
	if a.answers == nil {
		a.answers = bufio.NewReader(a.stdin)
	}
	for {
		a.clearProgress()
		fprintf(a.stderr, "%s ", question)
		line, err := a.readAnswer()
		answer := strings.ToLower(strings.TrimSpace(line))
		if err != nil || answer == "" {
			return choices[len(choices)-1]
		}
		for _, choice := range choices {
			if strings.HasPrefix(choice, answer) {
				return choice
			}
		}
	}
}

// readAnswer gives up on Ctrl-C, which a read from the terminal does not.
func (a *app) readAnswer() (string, error) {
	select {
	case <-a.interrupted:
		return "", context.Canceled
	default:
	}
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		line, err = a.answers.ReadString('\n')
		read <- err
	}()
	select {
	case err := <-read:
		return line, err
	case <-a.interrupted:
		fprintf(a.stderr, "\n")
		return "", context.Canceled
	}
}

// confirm returns nil if the user has agreed with --yes, or agrees now.
func (a *app) confirm(yes bool, question string) error {
	if yes || a.canAsk() && a.ask(question+" [y/N]", "yes", "no") == "yes" {
		return nil
	}
	return hint.Errorf("to go ahead without being asked, add --yes", "not confirmed, so nothing was changed")
}
