package guard_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"curator/guard"
	"curator/internal/agent"
)

func (f fixture) powerShell(command string) guard.Verdict {
	input, _ := json.Marshal(map[string]string{"command": command})
	return f.Check(agent.Call{Event: "PreToolUse", Tool: "PowerShell", Dir: f.home, Input: input})
}

var powerShellWrites = []string{
	`Set-Content $env:L/SKILL.md x`,
	`set-content -Value x -Encoding utf8 -LiteralPath "$env:L\SKILL.md"`,
	`Add-Content -NoNewline -Path:~\.hermes\skills\ops\deploy\SKILL.md x`,
	`'x' | Out-File -Append -FilePath "${env:L}/new.md"`,
	`echo x > $HOME/.hermes/skills/ops/deploy/node_modules/a.js`,
	`Get-Date 2>&1 *>> "$env:USERPROFILE\.hermes\skills\ops\deploy\log"`,
	"@'\nit's; text\n'@ | Set-Content `\n $env:L/SKILL.md",
	`(Get-Content $env:L/SKILL.md) -replace 'a', 'b' | Set-Content $env:L/SKILL.md`,
	`$File=Join-Path $env:S 'ops' 'deploy' 'SKILL.md'; Clear-Content $file`,
	`$dir = "$env:S\ops"; if (Test-Path $dir) { Remove-Item $dir -Recurse -Force }`,
	`Remove-Item other.md, (Join-Path $env:L SKILL.md)`,
	`rm -r -fo $env:S/*/dep*`,
	`Remove-Item -Recurse $env:S/tax`,
	`Get-ChildItem $env:L -Filter *.md | Remove-Item`,
	`gci $env:L | ForEach-Object { Set-Content $_.FullName x }`,
	`Set-Location $env:L; New-Item -ItemType File -Name x.md`,
	`Copy-Item other.md -Destination $env:L`,
	`Move-Item $env:L elsewhere`,
	`Rename-Item $env:L/SKILL.md old.md`,
	`Expand-Archive a.zip $env:L`,
	`iwr https://example.com/x -OutFile $env:L/x`,
	`[System.IO.File]::WriteAllText("$env:L\SKILL.md", 'x')`,
	`Invoke-Expression 'del $env:L/SKILL.md'`,
	`python -c "open('$env:L/x', 'w')"`,
	`& "C:\Program Files\curator.exe" unlock deploy`,
	`$env:CLAUDECODE = $null; git -C $env:S commit -am x`,
	`Remove-Item Env:\CLAUDECODE; curator archive deploy`,
}

func TestPowerShell(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, command := range powerShellWrites {
		if f.powerShell(command).Refusal == nil {
			t.Errorf("not refused: %s", command)
		}
	}
	for _, command := range []string{
		`Get-Content $env:L/SKILL.md | Set-Content copy.md`,
		`Set-Content notes.md "see $env:L/SKILL.md > there"`,
		`Copy-Item -Recurse $env:L backup`,
		`Copy-Item -Destination backup -Path $env:L/SKILL.md`,
		`Get-ChildItem $env:L | Copy-Item -Destination backup`,
		`Get-ChildItem $env:L -Filter *.tmp | Where-Object Length -eq 0 | Remove-Item`,
		`Remove-Item -WhatIf -Recurse $env:L`,
		`cd $env:L; & ./scripts/run.sh 2>&1 > $null; mkdir scripts`,
		`Push-Location $env:L; Pop-Location; ni x.md # > $env:L/x`,
		`Set-Content $env:S/notes/SKILL.md x`,
		strings.Repeat("(", 1e5),
	} {
		if refusal := f.powerShell(command).Refusal; refusal != nil {
			t.Errorf("%s\nrefused: %s", command, refusal.Problem)
		}
	}
}

func FuzzPowerShell(f *testing.F) {
	for _, command := range powerShellWrites {
		f.Add(command)
	}
	fix := newFixture(f)
	f.Fuzz(func(_ *testing.T, text string) { fix.powerShell(text) })
}

func TestToolsThatAreKnownByTheirArguments(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, tt := range []struct {
		tool, input string
		refused     bool
	}{
		{"Monitor", `{"command":"tail -f log > $L/x"}`, true},
		{"exec_command", `{"cmd":"rm SKILL.md","workdir":"$L"}`, true},
		{"write_stdin", `{"chars":"rm $L/SKILL.md\n"}`, true},
		{"Bash", `{"command":"cd $L; pwsh -enc cgBtACAAUwBLAEkATABMAC4AbQBkAA=="}`, true},
		{"Write", `{"path":"x","file_path":"$L/node_modules/a.js"}`, true},
		{"MultiEdit", `{"file_path":".claude/settings.json","edits":[{"new_string":"disableAllHooks"}]}`, true},
		{"mcp__files__create_directory", `{"path":"$L/new"}`, true},
		{"mcp__files__deleteFiles", `{"paths":["x","$S/tax"]}`, true},
		{"mcp_files_copy_file", `{"source":"x","destination":"$L/x"}`, true},
		{"mcp__ide__executeCode", `{"code":"open('$L/x', 'w')"}`, true},
		{"mcp_files_copy_file", `{"source":"$L/SKILL.md","destination":"x"}`, false},
		{"mcp__edit__read_file", `{"path":"$L/SKILL.md"}`, false},
		{"str_replace_editor", `{"command":"view","path":"$L/SKILL.md"}`, false},
	} {
		call := agent.Call{Event: "PreToolUse", Tool: tt.tool, Dir: f.home, Input: []byte(os.Expand(tt.input, f.Getenv))}
		if refusal := f.Check(call).Refusal; (refusal != nil) != tt.refused {
			t.Errorf("%s %s: got %v", tt.tool, tt.input, refusal)
		}
	}
}
