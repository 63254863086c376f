package stores

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

const entrySeparator = "\n§\n"

// Soul reads SOUL.md, which opens the agent's system prompt.
func Soul(home string) (Document, error) { return readDocument(filepath.Join(home, "SOUL.md")) }

// Memory is one of the agent's two memory files.
type Memory struct {
	Document
	// Target is "memory" for the agent's notes, or "user" for its profile of the user.
	Target  string
	Entries []string
	// Used and Limit count characters, as Hermes does.
	Used, Limit int
}

// Memories reads the notes and the user profile. It returns both even with an error.
func Memories(home string) ([]Memory, error) {
	c, _ := readConfig(home) // Hermes falls back to its defaults too
	notes, notesErr := readMemory(home, "memory", cmp.Or(c.Memory.MemoryLimit, 2200))
	user, userErr := readMemory(home, "user", cmp.Or(c.Memory.UserLimit, 1375))
	return []Memory{notes, user}, errors.Join(notesErr, userErr)
}

func readMemory(home, target string, limit int) (Memory, error) {
	doc, err := readDocument(filepath.Join(home, "memories", strings.ToUpper(target)+".md"))
	m := Memory{Document: doc, Target: target, Limit: limit}
	for entry := range strings.SplitSeq(doc.Text+"\n", entrySeparator) {
		entry = strings.TrimSpace(entry)
		if entry != "" {
			m.Entries = append(m.Entries, entry)
		}
	}
	m.Used = utf8.RuneCountInString(strings.Join(m.Entries, entrySeparator))
	return m, err
}
