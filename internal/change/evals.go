package change

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/secrets"
	"curator/internal/text"
)

const evalsFile = "evals/evals.json"

// Eval is a request that one of a merge's skills served. The umbrella keeps it, for compare.
type Eval struct {
	// Source is the skill's path.
	Source string `json:"source"`
	Prompt string `json:"prompt"`
	// Expected is what a good answer does. By default it is what the skill's description says.
	Expected string `json:"expected_output,omitempty"`
}

// evalSet is an evals file, with all that curator does not know kept as it is.
type evalSet struct {
	keys  map[string]json.RawMessage
	evals []json.RawMessage
}

func readEvalSet(tree gitstore.Tree, umbrella string) (evalSet, error) {
	set := evalSet{keys: map[string]json.RawMessage{}}
	list := []byte(strings.TrimSpace(text.Decode(tree.Read(umbrella + "/" + evalsFile))))
	var err error
	if bytes.HasPrefix(list, []byte("{")) {
		err = json.Unmarshal(list, &set.keys)
		list = set.keys["evals"]
	}
	if err == nil && len(list) > 0 {
		err = json.Unmarshal(list, &set.evals)
	}
	if err != nil {
		return set, hint.Errorf("mend it first", "cannot add to %s/%s: %w", umbrella, evalsFile, err)
	}
	return set, nil
}

func (s evalSet) write(tree gitstore.Tree, umbrella string) (gitstore.Tree, error) {
	var err error
	if s.keys["evals"], err = json.Marshal(s.evals); err != nil {
		return tree, err
	}
	data, err := json.MarshalIndent(s.keys, "", "  ")
	if err != nil {
		return tree, err
	}
	return applyWrites(tree, []Write{{Path: umbrella + "/" + evalsFile, Data: append(data, '\n')}})
}

// holds reports whether the set has every eval of another.
func (s evalSet) holds(other evalSet) bool {
	compact := func(raw json.RawMessage) string {
		data, _ := json.Marshal(raw) // It was read as JSON.
		return string(data)
	}
	return !slices.ContainsFunc(other.evals, func(wanted json.RawMessage) bool {
		return !slices.ContainsFunc(s.evals, func(have json.RawMessage) bool {
			return compact(have) == compact(wanted)
		})
	})
}

func addEvals(tree, before gitstore.Tree, in Intent) (gitstore.Tree, error) {
	if len(in.Evals) == 0 {
		return tree, nil
	}
	set, err := readEvalSet(tree, in.Into)
	if err != nil {
		return tree, err
	}
	for i, eval := range in.Evals {
		if !slices.Contains(in.Subjects(), eval.Source) || strings.TrimSpace(eval.Prompt) == "" {
			return tree, fmt.Errorf("request %d needs a prompt, and a source among %s", i+1,
				strings.Join(in.Subjects(), ", "))
		}
		described := cmp.Or(Doc(before, eval.Source).Description, Name(before, eval.Source))
		eval.Prompt = secrets.Mask(eval.Prompt)
		eval.Expected = secrets.Mask(cmp.Or(eval.Expected,
			"It follows the skill's instructions for: "+text.Line(described)))
		// The source goes by its name, since a later merge would respell its path.
		eval.Source = Name(before, eval.Source)
		data, err := json.Marshal(eval)
		if err != nil {
			return tree, err
		}
		set.evals = append(set.evals, data)
	}
	return set.write(tree, in.Into)
}

// dropEvals takes out the evals that a merge added for these names. A file that cannot be read is left alone.
func dropEvals(tree gitstore.Tree, merge Landed, home string, names []string) gitstore.Tree {
	now, err := readEvalSet(tree, home)
	was, _ := readEvalSet(merge.Before, merge.Into)
	count := len(now.evals)
	now.evals = slices.DeleteFunc(now.evals, func(raw json.RawMessage) bool {
		var eval Eval
		return json.Unmarshal(raw, &eval) == nil && slices.Contains(names, eval.Source) &&
			!was.holds(evalSet{evals: []json.RawMessage{raw}})
	})
	file := home + "/" + evalsFile
	switch {
	case err != nil || len(now.evals) == count:
		return tree
	case now.holds(was) && was.holds(now):
		return tree.With(merge.Before.File(merge.Into + "/" + evalsFile).At(file))
	case len(now.evals) == 0:
		return tree.With(gitstore.File{Path: file})
	}
	written, err := now.write(tree, home)
	if err != nil {
		return tree
	}
	return written
}
