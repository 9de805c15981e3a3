package seal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// variable is what a shell or a pipeline should have filled in. Inside a longer file, such as a script, it may be meant.
var variable = regexp.MustCompile(`[$][{][A-Za-z_]\w*([-:=][^}]*)?[}]|[$]?[{][{] *[.\w].*[}][}]|[$][(][A-Za-z_][^)]*[)]|^[$][A-Z_][A-Z0-9_]*$`)

// Doubts returns what is likely to be a mistake, and cannot be seen once it is sealed. None quotes a value.
func (v Values) Doubts(secretType string) (doubts []string) {
	for _, key := range slices.Sorted(maps.Keys(v)) {
		line := bytes.TrimRight(v[key], "\r\n")
		doubt := func(format string) { doubts = append(doubts, fmt.Sprintf(format, key)) }
		switch oneLine := !bytes.ContainsRune(line, '\n'); {
		case len(line) == 0:
			doubt("the value of %s is empty; check that its variable is set")
		case key == corev1.DockerConfigJsonKey:
			if secretType == Types[0] {
				doubt("%s is sealed as an Opaque secret, which no pod can pull with; add --type " + string(corev1.SecretTypeDockerConfigJson))
			} else if !holdsLogin(line) {
				doubt("%s holds no login, or a registry without one: Docker may keep it in a credential helper, which the cluster does not have. " +
					`Write it as {"auths": {"REGISTRY": {"username": "NAME", "password": "TOKEN"}}}`)
			}
			if variable.Match(line) {
				doubt("the value of %s has a variable such as ${NAME}, which is sealed as it is written; fill it in first")
			}
		case oneLine && variable.Match(line):
			doubt("the value of %s has a variable such as ${NAME}, which is sealed as it is written; fill it in first")
		case oneLine && len(line) < len(v[key]) && line[0] != '{':
			doubt("the value of %s ends in a line break, which becomes part of it; for a password or a token, write it with printf")
		}
	}
	return doubts
}

func holdsLogin(content []byte) bool {
	var config struct {
		Auths map[string]struct{ Auth, Password string }
	}
	if json.Unmarshal(content, &config) != nil {
		return false
	}
	for _, login := range config.Auths {
		if login.Auth == "" && login.Password == "" {
			return false
		}
	}
	return len(config.Auths) > 0
}
