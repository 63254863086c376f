package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"curator/internal/hint"
	"curator/internal/testenv"
)

type strs = map[string]string

// secret is built at run time so that no key-like string is committed.
func secret(tag string) string { return "sk-" + tag + "-" + strings.Repeat("Zq7", 9) }

func loadHome(t *testing.T, files, env strs) (Settings, string, error) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, home, files)
	all := strs{"HOME": home, "HERMES_MANAGED_DIR": filepath.Join(home, "managed")}
	for name, value := range env {
		all[name] = value
	}
	s, err := Load(home, func(name string) string { return all[name] })
	return s, home, err
}

func mustLoad(t *testing.T, files, env strs) Settings {
	t.Helper()
	s, _, err := loadHome(t, files, env)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", parts)
	}
	message := err.Error() + "\n" + hint.Of(err)
	for _, part := range parts {
		if !strings.Contains(message, part) {
			t.Errorf("%q lacks %q", message, part)
		}
	}
	if hint.Of(err) == "" || strings.Contains(message, "Zq7") {
		t.Errorf("want a hint and no key: %q", message)
	}
}

func TestMissingHomeGivesDefaults(t *testing.T) {
	dir := t.TempDir()
	got, err := Load(filepath.Join(dir, "none"), func(name string) string { return strs{"HERMES_MANAGED_DIR": dir}[name] })
	got.sources, got.Disabled = nil, nil
	if err != nil || !reflect.DeepEqual(got, Default()) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestHighestLayerWins(t *testing.T) {
	s := mustLoad(t, strs{
		"settings.toml":       "[curator]\nenabled = true\nconcurrency = 2\nmin_age_days = 2\n",
		"settings.json":       `{"curator": {"min_age_days": 3, "max_iterations": 3}}`,
		"managed/config.yaml": "curator: {max_iterations: 4, max_tokens: 4}",
		"config.yaml":         "curator: {enabled: false, max_tokens: 5, interval_hours: 0.5, backup: {enabled: no, keep: 5}}",
	}, strs{"CURATOR_CONCURRENCY": "1"})
	got := []any{s.Concurrency, s.MinAgeDays, s.MaxIterations, s.MaxTokens, s.IntervalHours, s.Enabled, s.BackupEnabled, len(s.Warnings)}
	if want := []any{1, 2, 3, 4, 0.5, true, false, 0}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestConsolidate(t *testing.T) {
	const llm, off = "[curator.llm]\nmodel = 'm'\n", "curator: {consolidate: false}"
	for _, tt := range []struct {
		name       string
		files, env strs
		want       bool
	}{
		{"Hermes's own model does not turn it on", strs{"config.yaml": "model: {default: m}"}, nil, false},
		{"an empty table does not", strs{"settings.toml": "[curator.llm]\n"}, nil, false},
		{"a model does", strs{"settings.toml": llm}, nil, true},
		{"a model in the environment does", nil, strs{"CURATOR_LLM_MODEL": "m"}, true},
		{"true in the lowest layer does", strs{"config.yaml": "curator: {consolidate: true}"}, nil, true},
		{"false further down does not count", strs{"settings.toml": llm, "config.yaml": off}, nil, true},
		{"false in the same layer counts", strs{"settings.toml": llm, "settings.json": `{"curator": {"consolidate": false}}`}, nil, false},
		{"false further up counts", strs{"settings.toml": llm}, strs{"CURATOR_CONSOLIDATE": "0"}, false},
	} {
		if got := mustLoad(t, tt.files, tt.env).Consolidate; got != tt.want {
			t.Errorf("%s: got %v", tt.name, got)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, files := range map[string]strs{
		"BOM and CRLF":      {"settings.toml": "\xef\xbb\xbf[curator]\r\nstale_after_days = 7\r\n"},
		"quoted number":     {"settings.json": `{"curator": {"stale_after_days": " 7 "}}`},
		"decimal point":     {"settings.json": `{"curator": {"stale_after_days": 7.0}}`},
		"other spelling":    {"settings.json": `{"Curator": {"staleAfterDays": 7}}`},
		"repeated section":  {"config.yaml": "curator: {stale_after_days: 9}\ncurator: {stale_after_days: 7, 1: x}\n"},
		"anchor":            {"config.yaml": "x: &d {stale_after_days: 7}\ncurator: {<<: *d}\n"},
		"variable in .env":  {"config.yaml": "curator:\n  stale_after_days: ${DAYS}\n", ".env": "DAYS=7"},
		"only comments":     {"config.yaml": "# nothing\n", "settings.json": "\n", "settings.toml": "curator.stale_after_days = 7"},
		"a broken model":    {"settings.toml": "[curator]\nstale_after_days = 7\n[curator.llm]\nmodel = [1]\n", "auth.json": "{", ".env/x": ""},
		"an early archival": {"settings.toml": "[curator]\narchive_after_days = 7"},
	} {
		if s := mustLoad(t, files, nil); s.StaleAfterDays != 7 || len(s.Warnings) > 0 {
			t.Errorf("%s: got %d, warnings %q", name, s.StaleAfterDays, s.Warnings)
		}
	}
}

func TestWrongSettings(t *testing.T) {
	key := secret("a")
	for _, tt := range []struct{ file, content, want string }{
		{"settings.toml", "[curator]\nstale_after_days = -1", "curator.stale_after_days must be a whole number"},
		{"settings.toml", "[curator]\nstale_after_days = 1.5", "must be a whole number"},
		{"settings.toml", "[curator]\ninterval_hours = nan", "interval_hours must be a number"},
		{"settings.toml", "[curator]\narchive_after_days = 999999999", "to 100000"},
		{"settings.toml", "[curator]\nreview = '" + key + "'", "curator.review must be true or false"},
		{"settings.toml", "[curator]\nstale_after_days = 100", "later than archive_after_days (90, the default)"},
		{"settings.toml", "[curator.llm]\napi_key = " + key, "line 2 is not valid TOML"},
		{"settings.toml", "[curator]\nreview = true\nreview = false", "only once"},
		{"settings.toml", "[[curator]]\nreview = true", "curator must be a table"},
		{"settings.json", "{\n\"curator\": " + key + "}", "line 2 is not valid JSON"},
		{"settings.toml", "[curator]\nreview\u00a0= true", "no-break space in line 2"},
		{"config.yaml", "```yaml\ncurator: {}\n```", "remove the ``` lines"},
		{"settings.json", "[]", "not a JSON object"},
		{"config.yaml", "model:\n  api_key: *" + key, "not valid YAML"},
		{"config.yaml", "a: 1\nb: c: d", "line 2 is not valid YAML"},
		{"config.yaml", "curator: &a {x: *a}", "anchors"},
		{"config.yaml", "- a", "not a YAML mapping"},
		{"config.yaml", "skills: {external_dirs: {a: b}}", "skills.external_dirs must be a list"},
		{"config.yaml/x", "", "not a regular file"},
	} {
		_, home, err := loadHome(t, strs{tt.file: tt.content}, nil)
		wantError(t, err, filepath.Join(home, strings.TrimSuffix(tt.file, "/x")), tt.want)
	}
	_, _, err := loadHome(t, nil, strs{"CURATOR_REVIEW": "maybe"})
	wantError(t, err, "CURATOR_REVIEW must be true or false")
}

func TestWarnings(t *testing.T) {
	for _, tt := range []struct{ file, content, want string }{
		{"settings.toml", "[curator]\nstale_afer_days = 3", "did you mean curator.stale_after_days?"},
		{"settings.toml", "[curator]\narchive_after = 3", "did you mean curator.archive_after_days?"},
		{"settings.toml", "[curator]\nmodel = 'm'", "did you mean curator.llm.model?"},
		{"settings.toml", "[curator.llm]\nreview = true", "did you mean curator.review?"},
		{"settings.toml", "[curator]\nzebra = 3", "curator.zebra is not a setting"},
		{"settings.toml", "[curator]\nbackup = false", "must be a table"},
		{"settings.toml", "[curator]\nprune_builtins = true", "no effect here"},
		{"settings.toml", "[curator]\narchive_after_days = 0", "not never"},
		{"settings.toml", "review = true", "review is ignored; did you mean curator.review?"},
		{"settings.toml", "[curater]\nreview = true", "did you mean curator?"},
		{"config.yaml", "curator: {enabeld: false, prune_builtins: true, next_release: 1}", "did you mean curator.enabled?"},
	} {
		got := mustLoad(t, strs{tt.file: tt.content}, nil).Warnings
		if len(got) != 1 || !strings.Contains(got[0], tt.want) || !strings.Contains(got[0], tt.file) {
			t.Errorf("%q: got %q, want %q", tt.content, got, tt.want)
		}
	}
}

func TestSkillsSection(t *testing.T) {
	s, home, err := loadHome(t, strs{
		"a/x": "", "b/x": "", "c/x": "", "skills/x": "", ".env": "THIRD=c",
		"config.yaml": `
skills:
  external_dirs: [~/a, b, $HOME/a, "${THIRD}", skills, missing, a/x]
  disabled: old
  platform_disabled: {telegram: [loud, old], cli: '["loud"]', slack: null}
`,
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{filepath.Join(home, "a"), filepath.Join(home, "b"), filepath.Join(home, "c")}; !reflect.DeepEqual(s.ExternalDirs, want) {
		t.Errorf("external dirs: got %q", s.ExternalDirs)
	}
	if want := (map[string][]string{"old": {"*"}, "loud": {"cli", "telegram"}}); !reflect.DeepEqual(s.Disabled, want) {
		t.Errorf("disabled: got %q", s.Disabled)
	}
}

func TestDotenv(t *testing.T) {
	const content = `# A=comment
export A = one # note
B="two\n\"lines\"" # note
not an assignment
C='${A}$A\n'
D=a#b
OPEN="never closed
E=${UNSET:-fallback}${OUTER}
PEM="first
INNER=last"
EMPTY= # nothing yet
D=${D}!
`
	got := parseDotenv(content, func(name string) string { return strs{"OUTER": "+"}[name] })
	want := strs{"A": "one", "B": "two\n\"lines\"", "C": `one$A\n`, "D": "a#b!", "E": "fallback+", "PEM": "first\nINNER=last", "EMPTY": ""}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if names, err := DotenvNames(path); err != nil || strings.Join(names, " ") != "A B C D E PEM" {
		t.Errorf("names: got %q, %v", names, err)
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"[curator]\nreview = true", `{"curator": {"llm": 1}}`, "curator: &a {? [b]: *a}", "A=\"${B:-\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		none := func(string) string { return "" }
		parseDotenv(content, none)
		for _, parse := range []func(string) (table, error){parseTOML, parseJSON, parseYAML} {
			values, err := parse(content)
			if err == nil {
				src := &sources{getenv: none, own: layers{{file: "f", value: values, lookup: none}}}
				src.unknownKeys()
				err = src.curator().fill(new(Settings).fields())
			}
			if err != nil && hint.Of(err) == "" {
				t.Errorf("no hint: %v", err)
			}
		}
	})
}
