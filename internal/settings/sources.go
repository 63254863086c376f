package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"curator/internal/hint"
	"curator/internal/regular"
	"curator/internal/text"
)

// Ranks order the layers, highest first.
const (
	rankEnvironment = iota
	rankOwn
	rankHermes
)

// sources holds the parsed files of one home.
type sources struct {
	home   string
	getenv func(string) string
	// own is settings.toml and settings.json; hermes is the managed config.yaml and the home's.
	own, hermes layers
	dotenv      func() (map[string]string, error)
}

func readSources(home string, getenv func(string) string) (*sources, error) {
	src := &sources{home: home, getenv: getenv}
	src.dotenv = sync.OnceValues(func() (map[string]string, error) {
		content, err := readText(filepath.Join(home, ".env"))
		return parseDotenv(content, getenv), err
	})
	if home == "" {
		src.dotenv = func() (map[string]string, error) { return nil, nil }
		return src, nil
	}
	managed := cmp.Or(getenv("HERMES_MANAGED_DIR"), "/etc/hermes")
	for _, file := range []struct {
		path  string
		parse func(string) (table, error)
		rank  int
		into  *layers
	}{
		{filepath.Join(home, "settings.toml"), parseTOML, rankOwn, &src.own},
		{filepath.Join(home, "settings.json"), parseJSON, rankOwn, &src.own},
		{filepath.Join(managed, "config.yaml"), parseYAML, rankHermes, &src.hermes},
		{filepath.Join(home, "config.yaml"), parseYAML, rankHermes, &src.hermes},
	} {
		content, err := readText(file.path)
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(content) == "" {
			continue
		}
		values, err := file.parse(content)
		if err != nil {
			return nil, hint.Errorf(pasteAdvice(content)+hint.Of(err), "%s: %w", file.path, err)
		}
		*file.into = append(*file.into, section{file: file.path, rank: file.rank, value: values, lookup: src.variable})
	}
	return src, nil
}

// readText returns "" for a file that does not exist.
func readText(path string) (string, error) {
	read := regular.ReadFile
	if filepath.Base(path) == ".env" {
		read = os.ReadFile // Password managers serve it through a named pipe.
	}
	data, err := read(path)
	if regular.IsAbsent(err) {
		return "", nil
	}
	return text.Decode(data), hint.Wrap(err, "make it a file that you can read, or move it away")
}

// variable looks in .env before the process's environment, as Hermes does.
func (src *sources) variable(name string) string {
	if name == "" {
		return ""
	}
	values, _ := src.dotenv() // Models reports an unreadable .env.
	if IsSecretReference(values[name]) {
		return cmp.Or(src.getenv(name), values[name])
	}
	return cmp.Or(values[name], src.getenv(name))
}

// IsSecretReference reports whether value only says where 1Password keeps a secret.
// Hermes and "op run" put the secret itself in the environment.
func IsSecretReference(value string) bool { return strings.HasPrefix(value, "op://") }

// curator returns the [curator] table of every layer.
func (src *sources) curator() layers {
	all := layers{{path: "curator", rank: rankEnvironment, lookup: src.getenv}}
	return append(append(all, src.own.sub("curator")...), src.hermes.sub("curator")...)
}
