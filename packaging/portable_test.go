package packaging

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"

	"curator/internal/testenv"
)

// Checking the types from source finds what `make cross` would, without compiling SQLite for each system.
func TestTheProgramIsValidOnOtherSystems(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for system, arch := range map[string]string{"darwin": "arm64", "windows": "amd64"} {
		loaded, err := packages.Load(&packages.Config{
			Mode:       packages.LoadAllSyntax,
			Env:        append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"),
			BuildFlags: []string{"-tags=urfave_cli_no_docs"},
		}, "curator/cmd/curator")
		if err != nil || len(loaded) != 1 {
			t.Fatalf("%s: got %d packages: %v", system, len(loaded), err)
		}
		for pkg := range packages.Postorder(loaded) {
			for _, problem := range pkg.Errors {
				t.Errorf("%s: %v", system, problem)
			}
		}
	}
}
