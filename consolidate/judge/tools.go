package judge

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"curator/internal/llm"
	"curator/internal/secrets"
)

// The prompt and the tools open every request and never vary, so a provider can cache them.
var (
	//go:embed prompt.txt
	prompt string
	//go:embed tools.json
	toolsJSON string
)

var tools = sync.OnceValue(func() []llm.Tool {
	var list []llm.Tool
	if err := json.Unmarshal([]byte(toolsJSON), &list); err != nil {
		panic(err)
	}
	return list
})

// A Desk is all that a model can reach. An error is a refusal, and the model is told it.
// The pass calls one method at a time.
type Desk interface {
	List(query string) string
	View(skill, file string) (string, error)
	Create(skill, content string) (string, error)
	Patch(skill, file, old, replacement string) (string, error)
	WriteFile(skill, file, content string) (string, error)
	Archive(skill, reason string) (string, error)
	Merge(Merge) (string, error)
	// Fate says what has become of the skill with this name or path.
	Fate(skill string) Fate
	// Changed counts the skills whose fate is [Changed].
	Changed() int
}

// Merge is a call of skill_merge.
type Merge struct {
	Umbrella, Description, Overview, Reason string
	Sources                                 []string
}

// Fate is what the accepted calls do to a skill.
type Fate int

// The fates of a skill.
const (
	Unknown Fate = iota
	Untouched
	Changed
)

// arguments holds the parameters of all five tools.
type arguments struct {
	Action, Name, Category, Content, Query  string
	Umbrella, Description, Overview, Reason string
	Sources                                 names
	FilePath                                string  `json:"file_path"`
	FileContent                             string  `json:"file_content"`
	OldString                               string  `json:"old_string"`
	NewString                               *string `json:"new_string"`
}

// names reads a list, or the string that small models put in its place.
type names []string

func (n *names) UnmarshalJSON(data []byte) error {
	var joined string
	if json.Unmarshal(data, &joined) != nil {
		return json.Unmarshal(data, (*[]string)(n))
	}
	for name := range strings.SplitSeq(joined, ",") {
		name = strings.Trim(name, " \t\n\"'[]")
		if name != "" {
			*n = append(*n, name)
		}
	}
	return nil
}

// perform carries out one call, and reports whether it was of a kind that changes the library.
func perform(desk Desk, call llm.ToolCall) (result string, writes bool, err error) {
	var args arguments
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}")), &args); err != nil {
		return "", false, fmt.Errorf("the arguments do not fit the tool's parameters: %w", err)
	}
	switch call.Name {
	case "skills_list":
		return desk.List(cmp.Or(args.Query, args.Category)), false, nil
	case "skill_view":
		result, err = desk.View(args.Name, args.FilePath)
		return secrets.MaskIn(args.FilePath, result), false, err
	case "skill_manage":
		result, err = manage(desk, args)
	case "skill_archive":
		result, err = desk.Archive(args.Name, args.Reason)
	case "skill_merge":
		result, err = desk.Merge(Merge{args.Umbrella, args.Description, args.Overview, args.Reason, args.Sources})
	default:
		err = fmt.Errorf("there is no tool %q; the tools are skills_list, skill_view, skill_manage, skill_archive and skill_merge", call.Name)
	}
	return result, true, err
}

func manage(desk Desk, args arguments) (string, error) {
	switch args.Action {
	case "create":
		if args.Category != "" && !strings.Contains(args.Name, "/") {
			args.Name = args.Category + "/" + args.Name
		}
		return desk.Create(args.Name, args.Content)
	case "patch":
		if args.OldString == "" || args.NewString == nil {
			return "", errors.New("patch needs old_string and new_string")
		}
		return desk.Patch(args.Name, args.FilePath, args.OldString, *args.NewString)
	case "write_file":
		return desk.WriteFile(args.Name, args.FilePath, cmp.Or(args.FileContent, args.Content))
	}
	return "", fmt.Errorf("skill_manage cannot %q; it can create, patch and write_file. To remove a skill, use skill_merge or skill_archive", args.Action)
}
