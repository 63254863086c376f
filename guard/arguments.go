package guard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

type operation struct {
	Action   string `json:"action"`
	Name     string `json:"name"`
	Category string `json:"category"`
	Content  string `json:"content"`
	FilePath string `json:"file_path"`
}

type arguments struct {
	operation
	Operations    json.RawMessage `json:"operations"`
	Path          string          `json:"path"`
	Paths         []string        `json:"paths"`
	CamelFilePath string          `json:"filePath"`
	File          string          `json:"file"`
	Filename      string          `json:"filename"`
	OldPath       string          `json:"old_path"`
	NewPath       string          `json:"new_path"`
	Edits         json.RawMessage `json:"edits"`
	Cmd           json.RawMessage `json:"cmd"`
	Chars         string          `json:"chars"`
	Cwd           string          `json:"cwd"`
	NotebookPath  string          `json:"notebook_path"`
	OutputPath    string          `json:"output_path"`
	Source        string          `json:"source"`
	Destination   string          `json:"destination"`
	NewString     string          `json:"new_string"`
	Patch         string          `json:"patch"`
	Input         string          `json:"input"`
	Command       json.RawMessage `json:"command"`
	Data          string          `json:"data"`
	Code          string          `json:"code"`
	Skill         string          `json:"skill"`
	Workdir       string          `json:"workdir"`
	DirPath       string          `json:"dir_path"`
	Timeout       float64         `json:"timeout"`

	Background      bool `json:"background"`
	IsBackground    bool `json:"is_background"`
	RunInBackground bool `json:"run_in_background"`
}

// commandLine reads a string, or from older versions of Codex a list of words.
func commandLine(c json.RawMessage) string {
	var line string
	var words []string
	if json.Unmarshal(c, &line) == nil || json.Unmarshal(c, &words) != nil {
		return line
	}
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}

// decode also reads a value that a model sent as JSON inside a string.
func decode(data json.RawMessage, into any) {
	var inner string
	if bytes.HasPrefix(data, []byte(`"`)) && json.Unmarshal(data, &inner) == nil {
		data = []byte(inner)
	}
	_ = json.Unmarshal(data, into) // It skips a field of the wrong type. The tool rejects what is not JSON.
}

// files lists every argument that can name the file which a tool works on.
func (a arguments) files() []string {
	return append([]string{a.Path, a.FilePath, a.CamelFilePath, a.File, a.Filename, a.NotebookPath}, a.Paths...)
}

// operations reads one operation, or a list of them.
func (a arguments) operations() []operation {
	var list []operation
	decode(a.Operations, &list)
	for i := range list {
		list[i].Name = cmp.Or(list[i].Name, a.Name)
	}
	if a.Action != "" || len(list) == 0 {
		list = append(list, a.operation)
	}
	return list
}
