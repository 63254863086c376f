package skillmd

import (
	"slices"
	"strings"

	"curator/internal/text"
)

// Class says what a merge must do about a key.
type Class int

// The classes. A key that the table does not know is a gate.
const (
	// Gate decides when, how or by whom a skill is loaded. Skills merge only if their gates agree.
	Gate Class = iota
	// Need lists what a skill requires in order to work. The umbrella gets every item.
	Need
	// Harmless only describes the skill, and stays in its copy.
	Harmless
	// section holds further keys, each with its own class.
	section
)

// CodexFile is where Codex reads a skill's policy and dependencies.
const CodexFile = "agents/openai.yaml"

// FieldFiles are the files of a skill that hold gates and needs.
var FieldFiles = []string{FileName, CodexFile}

// keyTable lists the keys of each file by class. In frontmatter a key has the same class at the top level, under
// metadata and under metadata.hermes. "key.*" stands for the keys under a section that are not listed.
var keyTable = map[string]map[Class]string{
	FileName: {
		section: `metadata hermes prerequisites setup`,
		Gate: `platforms environments requires_tools requires_toolsets fallback_for_tools fallback_for_toolsets
			blueprint disable-model-invocation user-invocable allowed-tools arguments paths model effort context agent
			hooks shell`,
		Need: `required_environment_variables required_credential_files config prerequisites.* setup.collect_secrets
			dependencies requires required_skills credentials`,
		Harmless: `name title description short-description summary version license author authors maintainer credits
			homepage repository source upstream upstream_skill based_on supersedes
			date created created_at updated updated_at last_updated migration_date
			tags keywords category domain emoji icon related_skills related_docs integrates_with
			trigger triggers when_to_use argument-hint usage examples workflow compatibility
			priority difficulty complexity reusability duration readiness setup_required setup_steps setup.help
			notes setup.notes prerequisites.notes`,
	},
	CodexFile: {
		section:  `policy dependencies`,
		Gate:     `policy.allow_implicit_invocation`,
		Need:     `dependencies.*`,
		Harmless: `interface`,
	},
}

// gateDefaults are the values that say the same as leaving the key out.
var gateDefaults = map[string]string{
	"platforms":                        "[linux, macos, windows]",
	"disable-model-invocation":         "false",
	"user-invocable":                   "true",
	"policy.allow_implicit_invocation": "true",
}

type fileKey struct{ file, key string }

var classes = func() map[fileKey]Class {
	classes := map[fileKey]Class{}
	for file, table := range keyTable {
		for class, keys := range table {
			for key := range strings.FieldsSeq(keys) {
				classes[fileKey{file, key}] = class
			}
		}
	}
	return classes
}()

// tableKey spells a key's path as the table does.
func tableKey(path []string) string {
	key := strings.ToLower(strings.Join(path, "."))
	return strings.TrimPrefix(strings.TrimPrefix(key, "metadata."), "hermes.")
}

func classOf(file string, path []string) Class {
	if class, isListed := classes[fileKey{file, tableKey(path)}]; isListed {
		return class
	}
	return classes[fileKey{file, tableKey(path[:len(path)-1]) + ".*"}]
}

// UnknownKeys lists the top-level keys of a SKILL.md that the table does not know, each with the one that it may mean.
func UnknownKeys(data []byte) (unknown []string) {
	source, _, _ := split(text.Decode(data))
	root, err := parseMapping(source)
	if err != nil {
		return nil
	}
	for pair := range slices.Chunk(root.Content, 2) {
		key := pair[0].Value
		if _, isKnown := classes[fileKey{FileName, key}]; isKnown {
			continue
		}
		for known := range classes {
			if known.file == FileName && lettersOf(known.key) == lettersOf(key) {
				key += " (" + known.key + "?)"
				break
			}
		}
		unknown = append(unknown, key)
	}
	return unknown
}

func lettersOf(key string) string { return strings.ToLower(withoutSeparators.Replace(key)) }

var withoutSeparators = strings.NewReplacer("-", "", "_", "", " ", "")
