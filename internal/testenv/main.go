package testenv

import (
	"os"
	"strings"
	"testing"
)

// Main is [Isolate] for a whole package, whose tests can then run in parallel. Call it from TestMain.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "curator-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	clean := Environ(home)
	os.Clearenv()
	for _, pair := range clean {
		name, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(name, value)
	}
	m.Run()
}
