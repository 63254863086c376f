package schedule

import (
	"context"
	"fmt"
	"strings"

	"curator/internal/text"
)

type cron struct{ Job }

func (c cron) place() string { return "the line of your crontab that ends in" + c.tag() }

func (c cron) tag() string { return " # " + c.name() }

// line discards the output, which cron would mail every hour. The record keeps what matters.
func (c cron) line() string {
	var command strings.Builder
	for _, variable := range c.environment() {
		command.WriteString(variable[0] + "=" + text.ShellWord(variable[1]) + " ")
	}
	command.WriteString(text.ShellWords(c.command()))
	return fmt.Sprintf("%d * * * * %s >/dev/null 2>&1%s\n", c.minute(),
		strings.ReplaceAll(command.String(), "%", `\%`), c.tag())
}

// read returns the user's other lines.
// A table that cannot be read is never taken for an empty one, which would wipe it.
func (c cron) read(ctx context.Context) (others string, hasJob bool, err error) {
	table, err := call(ctx, "", "crontab", "-l")
	if err != nil && !strings.Contains(err.Error(), "no crontab") && !strings.Contains(err.Error(), "No such file") {
		return "", false, err
	}
	var kept strings.Builder
	for line := range strings.Lines(table) {
		line = strings.TrimSuffix(line, "\n")
		if strings.HasSuffix(strings.TrimSpace(line), c.tag()) {
			hasJob = hasJob || !strings.HasPrefix(strings.TrimSpace(line), "#")
		} else {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String(), hasJob, nil
}

func (c cron) replace(ctx context.Context, line string) error {
	others, _, err := c.read(ctx)
	if err == nil {
		_, err = call(ctx, others+line, "crontab", "-")
	}
	return err
}

func (c cron) install(ctx context.Context) error { return c.replace(ctx, c.line()) }

func (c cron) remove(ctx context.Context) error { return c.replace(ctx, "") }

func (c cron) isActive(ctx context.Context) bool {
	_, hasJob, _ := c.read(ctx)
	return hasJob
}
