package setup

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"curator/internal/agent"
	"curator/internal/hermes"
	"curator/internal/setup/splice"
)

const tomlComment = "added by curator setup"

var (
	//go:embed plugin/__init__.py
	pluginCode string
	//go:embed plugin/plugin.yaml
	pluginManifest string
)

// A receipt remembers what setup replaced, so that Remove can put it back.
type receipt struct {
	Config map[string]string `json:"config"`
	// SettingsJSON is set if setup added "enabled" to settings.json.
	SettingsJSON bool `json:"settings_json,omitempty"`
}

type shellHook struct {
	Command string `yaml:"command"`
	Timeout int    `yaml:"timeout"`
}

type approval struct {
	Event      string `json:"event"`
	Command    string `json:"command"`
	ApprovedAt string `json:"approved_at"`
}

func (t Target) planHermes(p *Plan, install bool) {
	plugin := filepath.Join(t.Home, agent.PluginDir)
	receiptFile := filepath.Join(plugin, "receipt.json")
	var was receipt
	if data, err := read(receiptFile); err == nil {
		_ = json.Unmarshal(data, &was) // Without a receipt, Remove leaves the built-in curator's switch alone.
	}
	p.lock = filepath.Join(t.Home, agent.ConsentFile+".lock")
	// Ours is turned on before the built-in one goes off, since it inherits that switch.
	t.keepOursOn(p, &was, t.curatesHome())
	editConsent := func(old []byte) ([]byte, error) { return t.editConsent(old, install) }
	p.change(filepath.Join(t.Home, agent.ConsentFile), editConsent)
	p.change(t.Files()[0], func(old []byte) ([]byte, error) { return t.editConfig(old, &was, install) })

	command, _ := json.Marshal(t.argv())
	memo, _ := json.Marshal(was)
	for _, file := range []edit{
		{path: "receipt.json", new: memo},
		{path: "command.json", new: command},
		{path: "__init__.py", new: []byte(pluginCode)},
		{path: "plugin.yaml", new: []byte(pluginManifest)},
	} {
		if !install {
			file.new, p.remove = nil, plugin
		}
		p.own(filepath.Join(plugin, file.path), file.new)
	}
}

// curatesHome reports whether curator takes the place of Hermes's own.
func (t Target) curatesHome() bool { return t.want.Reads(filepath.Join(t.Home, "skills")) }

func (t Target) editConfig(old []byte, was *receipt, install bool) ([]byte, error) {
	doc := splice.NewYAML(old, was.Config)
	for _, event := range t.events() {
		var entries []any
		doc.Get("hooks."+event, &entries)
		present := false
		for i, entry := range slices.Backward(entries) {
			fields, _ := entry.(map[string]any)
			if command, _ := fields["command"].(string); install && !present && command == t.command() {
				present = true
			} else if isHook(command) {
				doc.Remove("hooks."+event, i)
			}
		}
		if install && !present {
			doc.Append("hooks."+event, shellHook{t.command(), t.entryTimeout()})
		}
	}

	var plugins []string
	doc.Get("plugins.enabled", &plugins)
	if i := slices.Index(plugins, agent.PluginName); install && i < 0 {
		doc.Append("plugins.enabled", agent.PluginName)
	} else if !install && i >= 0 {
		doc.Remove("plugins.enabled", i)
	}

	builtIn := true
	doc.Get("curator.enabled", &builtIn)
	if _, turnedOff := doc.Was["curator.enabled"]; t.curatesHome() && builtIn {
		doc.Set("curator.enabled", false)
	} else if !t.curatesHome() && turnedOff {
		doc.Unset("curator.enabled")
	}
	was.Config = doc.Was
	return doc.Bytes()
}

func (t Target) editConsent(old []byte, install bool) ([]byte, error) {
	doc := splice.NewJSON(old)
	var approvals []approval
	doc.Get("approvals", &approvals)
	missing := t.events()
	for i, a := range slices.Backward(approvals) {
		if install && a.Command == t.command() {
			missing = slices.DeleteFunc(missing, func(event string) bool { return event == a.Event })
		} else if isHook(a.Command) {
			doc.Remove("approvals", i)
		}
	}
	for _, event := range missing {
		if install {
			doc.Append("approvals", approval{event, t.command(), hermes.FormatTime(time.Now())})
		}
	}
	return doc.Bytes()
}

// keepOursOn sets enabled in curator's own settings, unless the user has.
func (t Target) keepOursOn(p *Plan, was *receipt, install bool) {
	tomlFile, jsonFile := filepath.Join(t.Home, "settings.toml"), filepath.Join(t.Home, "settings.json")
	_, noTOML := os.Stat(tomlFile)
	inJSON := false
	p.change(jsonFile, func(old []byte) ([]byte, error) {
		doc := splice.NewJSON(old)
		var enabled json.RawMessage
		doc.Get("curator.enabled", &enabled)
		inJSON = enabled != nil
		if install && !inJSON && old != nil && noTOML != nil {
			doc.Add("curator.enabled", true)
			inJSON, was.SettingsJSON = true, true
		} else if !install && was.SettingsJSON {
			doc.Unset("curator.enabled")
			was.SettingsJSON = false
		}
		return doc.Bytes()
	})
	p.change(tomlFile, func(old []byte) ([]byte, error) {
		switch {
		case !install:
			return splice.RemoveTOML(old, tomlComment), nil
		case inJSON:
			return old, nil
		}
		return splice.AddTOML(old, "curator", "enabled", "true", tomlComment)
	})
}

// hermesHook returns the configured hook of each event, and what keeps Hermes from running it everywhere.
func (t Target) hermesHook(config []byte) (commands map[string]string, problem string) {
	commands = map[string]string{}
	doc := splice.NewYAML(config, nil)
	consent, _ := read(filepath.Join(t.Home, agent.ConsentFile))
	var approvals []approval
	splice.NewJSON(consent).Get("approvals", &approvals)
	var autoAccept bool
	doc.Get("hooks_auto_accept", &autoAccept)
	for _, event := range t.events() {
		var hooks []shellHook
		doc.Get("hooks."+event, &hooks)
		i := slices.IndexFunc(hooks, func(h shellHook) bool { return t.serves(h.Command) })
		if i < 0 {
			continue
		}
		commands[event] = hooks[i].Command
		allows := func(a approval) bool { return a.Event == event && a.Command == hooks[i].Command }
		if !autoAccept && !slices.ContainsFunc(approvals, allows) {
			problem = "Hermes has no consent for the hook, and skips it"
		}
	}
	var enabled, disabled []string
	doc.Get("plugins.enabled", &enabled)
	doc.Get("plugins.disabled", &disabled)
	code, _ := read(filepath.Join(t.Home, agent.PluginDir, "__init__.py"))
	if code == nil || !slices.Contains(enabled, agent.PluginName) || slices.Contains(disabled, agent.PluginName) {
		problem = cmp.Or(problem, "the plugin is missing or disabled, so nothing guards the TUI and Desktop")
	}
	return commands, problem
}
