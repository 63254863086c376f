package layout

import (
	"path"
	"slices"
	"strings"
)

// KeyRules are the names of the files that hold keys, as git's ignore rules: the last that matches decides.
var KeyRules = []string{
	".env", ".env.*", "!.env.example", "!.env.sample", "!.env.template", ".envrc",
	"*.pem", "*.key", "*.p12", "*.pfx", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "!*.key/",
	".netrc", ".git-credentials", "auth.json", "credentials.json",
	"google_token.json", "google_oauth.json", ".anthropic_oauth.json",
}

// IsKeyFile reports whether a file's name, or a .env folder around it, says that it holds keys. It is never tracked.
func IsKeyFile(file string) bool {
	if strings.Contains("/"+file, "/.env/") {
		return true
	}
	name := strings.ToLower(path.Base(file))
	for _, rule := range slices.Backward(KeyRules) {
		rule, isException := strings.CutPrefix(rule, "!")
		if matches, _ := path.Match(rule, name); matches {
			return !isException
		}
	}
	return false
}
