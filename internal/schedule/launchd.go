package schedule

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"curator/internal/durable"
)

type launchd struct{ Job }

const plist = `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
	<key>Label</key><string>%s</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>EnvironmentVariables</key>
	<dict>
%s	</dict>
	<key>StartCalendarInterval</key>
	<dict><key>Minute</key><integer>%d</integer></dict>
	<key>ProcessType</key><string>Background</string>
</dict>
</plist>
`

func (l launchd) place() string {
	return filepath.Join(l.Getenv("HOME"), "Library", "LaunchAgents", l.name()+".plist")
}

func domain() string { return "gui/" + strconv.Itoa(os.Getuid()) }

// minute spreads the jobs of several libraries over the hour.
func (j Job) minute() int { return int(j.digest()[0]) % 60 }

func (l launchd) definition() string {
	var arguments, variables strings.Builder
	for _, word := range l.command() {
		fmt.Fprintf(&arguments, "\t\t<string>%s</string>\n", html.EscapeString(word))
	}
	for _, variable := range l.environment() {
		fmt.Fprintf(&variables, "\t\t<key>%s</key><string>%s</string>\n", variable[0], html.EscapeString(variable[1]))
	}
	return fmt.Sprintf(plist, l.name(), &arguments, &variables, l.minute())
}

func (l launchd) install(ctx context.Context) error {
	if err := l.remove(ctx); err != nil {
		return err
	}
	if err := durable.WriteFile(l.place(), []byte(l.definition()), 0o644); err != nil {
		return err
	}
	_, err := call(ctx, "", "launchctl", "bootstrap", domain(), l.place())
	if err != nil {
		// It would otherwise start at the next login, with no record of it.
		_ = removeFile(l.place())
	}
	return err
}

func (l launchd) remove(ctx context.Context) error {
	if l.isActive(ctx) {
		if _, err := call(ctx, "", "launchctl", "bootout", domain()+"/"+l.name()); err != nil {
			return err
		}
	}
	return removeFile(l.place())
}

func (l launchd) isActive(ctx context.Context) bool {
	_, err := call(ctx, "", "launchctl", "print", domain()+"/"+l.name())
	return err == nil
}
