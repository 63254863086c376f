package splice

import (
	"strings"
	"testing"
)

type hook struct {
	Command string `json:"command"`
}

var yamlDocs = map[string]string{
	"empty":            "",
	"comments only":    "# nothing yet\n",
	"unrelated":        "---\n# Top\nmodel:\n    default: x   # mine\n\nnote: >\n  folded 🎉\n  text\n\n# End\n",
	"empty values":     "hooks: {}  # none\nplugins:\n  enabled: []\ncurator:\nlast: 1\n",
	"lists in use":     "hooks:\n  pre:\n  - command: theirs\n    timeout: 5\n\n  # about post\n  post: []\nplugins:\n    enabled:\n        - shop\ncurator:\n  enabled: true # on\n  days: 3\n",
	"flow":             "plugins: {enabled: [shop]}\nhooks:\n  pre: [{command: theirs}]\ncurator: {days: 3}\n",
	"no last line end": "curator:  \n  enabled: true  \nmodel: x",
	"already off":      "curator:\n  enabled: false\n",
	"Windows":          "\ufeffmodel: x\r\nplugins:\r\n  enabled:\r\n    - shop\r\n",
	"anchor elsewhere": "a: &a {b: 1}\nc:\n  <<: *a\n",
}

func editYAML(data string) *YAML {
	y := NewYAML([]byte(data), nil)
	y.Append("hooks.pre", hook{"'/a b/curator' hook: #1"})
	y.Append("plugins.enabled", "curator")
	y.Set("curator.enabled", false)
	return y
}

func TestYAMLEditsAreUndoneByteForByte(t *testing.T) {
	for name, before := range yamlDocs {
		y := editYAML(before)
		after, err := y.Bytes()
		var hooks []hook
		var plugins []string
		enabled := true
		y = NewYAML(after, y.Was)
		y.Get("hooks.pre", &hooks)
		y.Get("plugins.enabled", &plugins)
		y.Get("curator.enabled", &enabled)
		if err != nil || enabled || len(hooks) == 0 || len(plugins) == 0 || plugins[len(plugins)-1] != "curator" {
			t.Fatalf("%s: %v\n%s", name, err, after)
		}
		y.Remove("hooks.pre", len(hooks)-1)
		y.Remove("plugins.enabled", len(plugins)-1)
		y.Unset("curator.enabled")
		if undone, err := y.Bytes(); err != nil || string(undone) != before {
			t.Errorf("%s: %v\nedited:\n%s\nundone:\n%s", name, err, after, undone)
		}
	}
}

func TestYAMLThatCannotBeEditedIsRefused(t *testing.T) {
	for _, doc := range []string{"a: [", "a: 1\rb: 2\rplugins:\r  x: 1\rc: 3\r", "- list\n", "hooks: text\n", "hooks:\n  pre: {a: 1}\n", "a: 1\na: 2\n", "x: &x {pre: [1]}\nhooks: *x\n"} {
		if after, err := editYAML(doc).Bytes(); err == nil {
			t.Errorf("%q became %q", doc, after)
		}
	}
}

func TestJSONEditsAreUndoneByteForByte(t *testing.T) {
	for _, before := range []string{
		"{}\n",
		"{\n  \"hooks\": {\"pre\": [ // none yet\n  ]},\n  \"a\": 1 // mine\n} // end",
		`{"z":1e400,"a":"\ud83c\udf89 // \" <"}`,
		"\ufeff{\r\n\t// mine\r\n\t\"hooks\": {\r\n\t\t\"pre\": [ {\"command\": \"theirs\"} ] /* end */\r\n\t}\r\n}\r\n",
	} {
		j := NewJSON([]byte(before))
		j.Append("hooks.pre", hook{"ours"})
		j.Add("curator.enabled", true)
		var hooks []hook
		if j.Get("hooks.pre", &hooks); len(hooks) == 0 || hooks[len(hooks)-1].Command != "ours" {
			t.Fatalf("%q became %q: %v", before, j.text, j.err)
		}
		j.Remove("hooks.pre", len(hooks)-1)
		j.Unset("curator.enabled")
		if j.err != nil || j.text != before {
			t.Errorf("%q became %q: %v", before, j.text, j.err)
		}
	}
	for _, doc := range []string{"{", "[]", `{"a": [1,]}`, `{"hooks": 1}`, `{"hooks": {"pre": {}}}`} {
		j := NewJSON([]byte(doc))
		if j.Append("hooks.pre", 1); j.err == nil {
			t.Errorf("%q became %q", doc, j.text)
		}
	}
}

func TestJSONCommentsStayWhereTheyWere(t *testing.T) {
	j := NewJSON([]byte("{\n  \"a\": 1 // about a\n}\n"))
	j.Add("b", 2)
	if want := "{\n  \"a\": 1, // about a\n  \"b\": 2\n}\n"; j.text != want {
		t.Errorf("got %q", j.text)
	}
	for before, want := range map[string]string{
		"{\n  \"b\": 2,\n  // about a\n  \"a\": 1\n}": "{\n  // about a\n  \"a\": 1\n}",
		"{\"a\": 1, // about a\n\"b\": 2}":            "{\"a\": 1 // about a\n}",
		"{ // top\n\"b\": 2, \"a\": 1}":               "{ // top\n \"a\": 1}",
		"{\"a\": 1, \"b\": 2 /* , */, \"c\": 3}":      "{\"a\": 1, /* , */ \"c\": 3}",
	} {
		j := NewJSON([]byte(before))
		j.Unset("b")
		if j.err != nil || j.text != want {
			t.Errorf("%q became %q: %v", before, j.text, j.err)
		}
	}
}

func TestTOML(t *testing.T) {
	for _, before := range []string{"", "[curator] # mine\r\nreview = true\r\n", "[curator.llm]\nmodel = 'x'\n", "curator.review = true\n"} {
		after, err := AddTOML([]byte(before), "curator", "enabled", "true", "ours")
		if has, _ := hasTOML(string(after), "curator", "enabled"); err != nil || !has || string(RemoveTOML(after, "ours")) != before {
			t.Errorf("%q became %q: %v", before, after, err)
		}
	}
	after, _ := AddTOML(nil, "curator", "enabled", "true", "ours")
	if got := string(RemoveTOML(append(after, "review = true\n"...), "ours")); !strings.HasPrefix(got, "[curator]") || strings.Contains(got, "enabled") {
		t.Errorf("a later setting lost its table: %q", got)
	}
}

func FuzzEdits(f *testing.F) {
	for _, doc := range yamlDocs {
		f.Add(doc)
	}
	f.Add(`{"hooks": {"pre": [1]}} // c`)
	f.Fuzz(func(t *testing.T, doc string) {
		y := editYAML(doc)
		y.Remove("hooks.pre", 0)
		y.Unset("curator.enabled")
		j := NewJSON([]byte(doc))
		if j.Append("hooks.pre", 1); j.err == nil {
			if j.Remove("hooks.pre", 0); NewJSON([]byte(j.text)).err != nil {
				t.Errorf("%q became %q", doc, j.text)
			}
		}
	})
}
