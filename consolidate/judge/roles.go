package judge

import (
	"embed"
	"encoding/json"
	"strings"

	"curator/internal/llm"
	"curator/internal/text"
)

// A Role is one kind of work for the model. Its prompt and tools open every request and never vary,
// so a provider can cache them.
type Role string

// The roles, in the order of a run.
const (
	// Group reads an [Index], and says which skills belong together.
	Group Role = "group"
	// Edit reads a [Reading] and the group's blocks, and merges them.
	Edit Role = "edit"
	// Request reads [Sources], and writes what their owner would ask.
	Request Role = "request"
	// Route reads a [Trial], and picks a skill for each request.
	Route Role = "route"
)

//go:embed prompts
var prompts embed.FS

func (r Role) file(extension string) []byte {
	data, err := prompts.ReadFile("prompts/" + string(r) + extension)
	if err != nil {
		panic(err)
	}
	return data
}

// Prompt returns the role's instructions.
func (r Role) Prompt() string { return string(r.file(".txt")) }

func (r Role) tools() (tools []llm.Tool) {
	if err := json.Unmarshal(r.file(".json"), &tools); err != nil {
		panic(err)
	}
	return tools
}

// tokens is the size of the prompt and the tools.
func (r Role) tokens() int {
	return llm.EstimateTokens(r.Prompt() + text.SingleSpaced(string(r.file(".json"))))
}

// changesSkills is false for the roles that only test. What they say is left out of the log.
func (r Role) changesSkills() bool { return r == Group || r == Edit }

// Card describes a skill. Each role gets the fields that it needs.
type Card struct {
	Path        string `json:"path"`
	Name        string `json:"name,omitempty"`
	Description string `json:"description"`
	Gates       string `json:"gates,omitempty"`
	// Holds counts the skills that were merged into this one.
	Holds  int  `json:"holds,omitempty"`
	Stays  bool `json:"stays,omitempty"`
	Judged bool `json:"judged,omitempty"`

	Tokens  int    `json:"tokens,omitempty"`
	Changed string `json:"changed,omitempty"`
	Uses    int    `json:"uses,omitempty"`
	Files   string `json:"files,omitempty"`
	// Sections gives ranges of blocks, each with its tokens.
	Sections string `json:"sections,omitempty"`

	Opening  string `json:"opening,omitempty"`
	Requests int    `json:"requests,omitempty"`
}

// Index is the library, or as much of it as fits one request.
type Index struct {
	Skills []Card     `json:"skills"`
	Hints  [][]string `json:"hints,omitempty"`
	Fixed  []string   `json:"fixed,omitempty"`
}

// Reading introduces the blocks of one group, or of a few short ones.
type Reading struct {
	// MaxDescription is in characters.
	MaxDescription int       `json:"max_description"`
	Groups         []Subject `json:"groups"`
	Skills         []Card    `json:"skills"`
}

// Subject is one group of a reading.
type Subject struct {
	Why    string   `json:"why,omitempty"`
	Skills []string `json:"skills"`
}

// Sources are skills to write requests for. Library is a sample of descriptions, which shows the owner's languages.
type Sources struct {
	Library []string `json:"library"`
	Skills  []Card   `json:"skills"`
}

// Trial holds requests, by number. The agent's index follows it.
type Trial struct {
	Requests []Numbered `json:"requests"`
}

// Numbered is one request of a trial.
type Numbered struct {
	Number int    `json:"request"`
	Text   string `json:"text"`
}

// Message opens a conversation. Its first line is JSON, so that no skill's text can pass for a field.
func Message(head any, body string) string {
	return strings.TrimSpace(strings.TrimSpace(text.JSON(head, "")) + "\n\n" + body)
}
