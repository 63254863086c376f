package listing

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"curator/internal/agent"
	"curator/internal/hint"
	"curator/internal/regular"
	"curator/internal/text"
)

// Predictor returns the rules of an agent's index, or nil if they are not known.
func Predictor(a *agent.Agent) func(Library, Options) Index {
	switch a {
	case agent.Hermes:
		return Hermes
	case agent.Claude:
		return Claude
	case agent.Codex:
		return Codex
	case agent.Gemini:
		return Gemini
	}
	return nil
}

// ReadOptions reads the user's settings in an agent's own folder. Hermes's are part of curator's, and not read here.
// With an error, the options hold what could be read.
func ReadOptions(a *agent.Agent, folder string, getenv func(string) string) (Options, error) {
	var files optionFiles
	var opt Options
	switch a {
	case agent.Claude:
		opt = files.claude(folder, getenv)
	case agent.Codex:
		opt = files.codex(folder)
	case agent.Gemini:
		// Its settings may have comments, which Get passes over.
		settings := files.read(filepath.Join(folder, "settings.json"))
		for _, name := range gjson.Get(settings, "skills.disabled").Array() {
			opt.Disabled = append(opt.Disabled, name.Str)
		}
	}
	return opt, hint.Wrap(files.err, "until it is repaired, the index is reckoned with "+a.Name+"'s defaults")
}

type optionFiles struct{ err error }

func (f *optionFiles) read(file string) string {
	data, err := regular.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.err = errors.Join(f.err, err)
	}
	return text.Decode(data)
}

func (f *optionFiles) json(file string) gjson.Result { return gjson.Parse(f.read(file)) }

var claudeOlderModels = regexp.MustCompile(`claude-3|-4-[015]\b|-4-2025`)

func (f *optionFiles) claude(folder string, getenv func(string) string) Options {
	settings := f.json(filepath.Join(folder, "settings.json"))
	variable := func(name string) string { return cmp.Or(settings.Get("env."+name).String(), getenv(name)) }
	opt, perToken := Options{Window: claudeWindow, Uses: map[string]Use{}}, 3
	model := strings.ToLower(cmp.Or(variable("ANTHROPIC_MODEL"), settings.Get("model").Str))
	if claudeOlderModels.MatchString(model) && !strings.HasSuffix(model, "[1m]") {
		opt.Window, perToken = claudeOlderModel, 4
	}
	opt.Budget = max(0, int(settings.Get("skillListingBudgetFraction").Float()*float64(opt.Window)))
	if characters, _ := strconv.Atoi(variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")); characters > 0 {
		opt.Budget = divideUp(characters, perToken)
	}
	for name, override := range settings.Get("skillOverrides").Map() {
		if override.Str == "off" || override.Str == "user-invocable-only" {
			opt.Disabled = append(opt.Disabled, name)
		}
	}

	state := folder + ".json"
	if getenv(agent.Claude.FolderVariable) != "" {
		state = filepath.Join(folder, ".claude.json")
	}
	for name, use := range f.json(state).Get("skillUsage").Map() {
		opt.Uses[name] = Use{int(use.Get("usageCount").Int()), time.UnixMilli(use.Get("lastUsedAt").Int())}
	}
	return opt
}

func (f *optionFiles) codex(folder string) Options {
	var config struct {
		Window   int `toml:"model_context_window"`
		Features struct {
			Omit *bool `toml:"omit_skill_descriptions"`
		}
		Skills struct {
			Budget int `toml:"max_context_tokens"`
			Config []struct {
				Name, Path string
				Enabled    *bool
			}
		}
	}
	file := filepath.Join(folder, "config.toml")
	if toml.Unmarshal([]byte(f.read(file)), &config) != nil {
		// The parser's message could quote a key.
		f.err = errors.Join(f.err, fmt.Errorf("cannot read the settings in %s", file))
		return Options{}
	}
	opt := Options{Window: max(0, config.Window), Budget: max(0, config.Skills.Budget)}
	opt.Descriptions = config.Features.Omit != nil && !*config.Features.Omit
	for _, skill := range config.Skills.Config {
		if skill.Enabled != nil && !*skill.Enabled {
			opt.Disabled = append(opt.Disabled, cmp.Or(skill.Name, filepath.Base(filepath.Dir(skill.Path))))
		}
	}
	return opt
}
