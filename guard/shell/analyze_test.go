package shell_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/guard/shell"
)

// changes spells effects relative to dir, with "-" before a removal.
func changes(result shell.Result, dir string) string {
	var paths []string
	for _, e := range result.Effects {
		path, _ := filepath.Rel(dir, e.Path)
		if e.Remove {
			path = "-" + path
		}
		paths = append(paths, filepath.ToSlash(path))
	}
	slices.Sort(paths)
	return strings.Join(slices.Compact(paths), " ")
}

func TestEachLanguageShowsItsTargets(t *testing.T) {
	dir := t.TempDir()
	getenv := func(name string) string { return map[string]string{"HOME": dir + "/home", "D": "docs"}[name] }
	sh, pwsh, code, patch := shell.Analyze, shell.AnalyzePowerShell, shell.AnalyzeCode, shell.AnalyzePatch
	for _, tt := range []struct {
		analyze    func(text, dir string, getenv func(string) string) shell.Result
		text, want string
	}{
		{sh, `cat a | grep b`, ""},
		{sh, `echo 'rm a' # > b`, ""},
		{sh, `echo x > a; echo y >> "$D/b"`, "a docs/b"},
		{sh, `f=a; rm -- $f ~/b`, "-a -home/b"},
		{sh, `mv a b`, "-a b"},
		{sh, `cp a b`, "b"},
		{sh, `(cd docs && touch a); touch b`, "b docs/a"},
		{sh, `for f in a b; do rm $f; done`, "-a -b"},
		{sh, `env X=1 bash -c 'tee a'`, "a"},
		{sh, `sed s/x/y/ a; sed -i s/x/y/ b`, "b"},
		{pwsh, `Get-Content a; Set-Content b x; Remove-Item c`, "-c b"},
		{code, "open('a').read()\nopen('b', 'w')\nos.remove('c')", "-c b"},
		{patch, "*** Add File: a\n+*** Delete File: b\n*** Update File: c\n*** Move to: d", "-c a d"},
	} {
		if got := changes(tt.analyze(tt.text, dir, getenv), dir); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.text, got, tt.want)
		}
	}
}

func TestWhatACommandLeavesBehind(t *testing.T) {
	dir := t.TempDir()
	got := shell.Analyze(`cd docs; cat a; unset MARKER; sleep 9 &`, dir, func(string) string { return "" })
	if filepath.Clean(got.Dir) != filepath.Join(dir, "docs") || !got.Background {
		t.Errorf("directory %q, background %v", got.Dir, got.Background)
	}
	if len(got.Reads) != 1 || filepath.Clean(got.Reads[0]) != filepath.Join(dir, "docs", "a") {
		t.Errorf("reads %q", got.Reads)
	}
	if value, changed := got.Vars["MARKER"]; !changed || value != "" {
		t.Errorf("variables %q", got.Vars)
	}
}
