package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"curator/internal/durable"
)

type systemd struct{ Job }

const timerUnit = `[Unit]
Description=Check every hour whether curator is due

[Timer]
OnCalendar=hourly
RandomizedDelaySec=10min
Persistent=true

[Install]
WantedBy=timers.target
`

func (s systemd) unitFile(suffix string) string {
	config := cmp.Or(s.Getenv("XDG_CONFIG_HOME"), filepath.Join(s.Getenv("HOME"), ".config"))
	return filepath.Join(config, "systemd", "user", s.name()+suffix)
}

func (s systemd) place() string { return s.unitFile(".timer") }

func (s systemd) service() string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%")
	var unit strings.Builder
	unit.WriteString("[Unit]\nDescription=Curate a library of skills\n\n[Service]\nType=oneshot\nNice=10\n")
	for _, variable := range s.environment() {
		fmt.Fprintf(&unit, "Environment=\"%s=%s\"\n", variable[0], escape.Replace(variable[1]))
	}
	words := s.command()
	for i, word := range words {
		// Variables are expanded in the arguments, and not in the program's path.
		if i > 0 {
			word = strings.ReplaceAll(word, "$", "$$")
		}
		words[i] = `"` + escape.Replace(word) + `"`
	}
	return unit.String() + "ExecStart=" + strings.Join(words, " ") + "\n"
}

func (s systemd) control(ctx context.Context, args ...string) error {
	_, err := call(ctx, "", "systemctl", append([]string{"--user"}, args...)...)
	return err
}

func (s systemd) install(ctx context.Context) error {
	// This first call finds a missing user session before any file is written.
	if err := s.control(ctx, "show-environment"); err != nil {
		return err
	}
	if err := errors.Join(
		durable.WriteFile(s.unitFile(".service"), []byte(s.service()), 0o644),
		durable.WriteFile(s.unitFile(".timer"), []byte(timerUnit), 0o644),
	); err != nil {
		return err
	}
	if err := s.control(ctx, "daemon-reload"); err != nil {
		return err
	}
	return s.control(ctx, "enable", "--now", s.name()+".timer")
}

func (s systemd) remove(ctx context.Context) error {
	if err := s.control(ctx, "disable", "--now", s.name()+".timer"); err != nil && s.isActive(ctx) {
		return err
	}
	err := errors.Join(removeFile(s.unitFile(".timer")), removeFile(s.unitFile(".service")))
	// With no session there is nothing to reload.
	_ = s.control(ctx, "daemon-reload")
	return err
}

func (s systemd) isActive(ctx context.Context) bool {
	return s.control(ctx, "is-active", "--quiet", s.name()+".timer") == nil
}

func removeFile(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
