package stores

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"curator/internal/regular"
	"curator/internal/text"
)

const maxFileBytes = 4 << 20

// Document is a text file of the home. One that is missing has no text and no time.
type Document struct {
	Path     string    `json:"path"`
	Text     string    `json:"text"`
	Modified time.Time `json:"modified,omitzero"`
}

// readDocument follows a link, as people keep these files with their dotfiles,
// but not to another kind of file: SOUL.md must not show .env.
func readDocument(path string) (Document, error) {
	doc := Document{Path: path}
	target := regular.RealPath(path)
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return doc, nil
	case err != nil:
		return doc, err
	case filepath.Ext(path) == ".md" && !strings.EqualFold(filepath.Ext(target), ".md"):
		return doc, fmt.Errorf("%s is a link to a file that is not Markdown", path)
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		return doc, fmt.Errorf("%s is not a file of at most %d MB", path, maxFileBytes>>20)
	}
	data, err := os.ReadFile(target)
	return Document{path, text.Decode(data), info.ModTime()}, err
}

// readYAML fills what it can: a field of the wrong type stays empty, and its value stays out of the error.
func readYAML(path string, into any) error {
	doc, err := readDocument(path)
	if err != nil {
		return err
	}
	err = yaml.Unmarshal([]byte(doc.Text), into)
	switch _, isMismatch := errors.AsType[*yaml.TypeError](err); {
	case err != nil && !isMismatch:
		return fmt.Errorf("read %s: %w", path, err)
	case isMismatch && strings.Contains(err.Error(), "already defined"):
		return fmt.Errorf("%s repeats a key", path)
	}
	return nil
}

// config is all that is taken from config.yaml, which can hold keys.
type config struct {
	Plugins struct{ Enabled, Disabled names }
	Memory  struct {
		Provider    string
		MemoryLimit int `yaml:"memory_char_limit"`
		UserLimit   int `yaml:"user_char_limit"`
	}
}

func readConfig(home string) (config, error) {
	var c config
	err := readYAML(filepath.Join(home, "config.yaml"), &c)
	return c, err
}

// names is a list of strings or of objects with a name, or a single string.
type names []string

func (n *names) UnmarshalYAML(node *yaml.Node) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		var named struct{ Name string }
		if item.Decode(&named.Name) != nil {
			_ = item.Decode(&named) // anything else names nothing
		}
		if named.Name != "" {
			*n = append(*n, named.Name)
		}
	}
	return nil
}
