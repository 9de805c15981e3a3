package seal

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAValueThatIsLikelyAMistakeIsDoubtedWithoutBeingShown(t *testing.T) {
	const docker = "kubernetes.io/dockerconfigjson"
	for _, c := range []struct{ secretType, key, value, saying string }{
		{"Opaque", "url", "postgres://hunter2:${PASSWORD}@db", "variable"},
		{"Opaque", "token", "$TOKEN", "variable"},
		{"Opaque", "token", "${{ secrets.hunter2 }}", "variable"},
		{"Opaque", "token", "$(cat hunter2)", "variable"},
		{"Opaque", "token", "", "empty"},
		{"Opaque", "token", "hunter2\r\n", "line break"},
		{"Opaque", ".dockerconfigjson", `{"auths": {"a": {"auth": "hunter2"}}}`, "--type"},
		{docker, ".dockerconfigjson", `{"auths": {"a": {}}, "credsStore": "desktop"}`, "no login"},
		{docker, ".dockerconfigjson", `{"credHelpers": {"a": "ecr-login"}}`, "no login"},
		{docker, ".dockerconfigjson", "{\"auths\": {\"a\":\n{\"auth\": \"${AUTH}\"}}}", "variable"},
		{docker, ".dockerconfigjson", "{\"auths\": {\"a\": {\"username\": \"u\", \"password\": \"hunter2\"}}}\n", ""},
		{"Opaque", "password", "pa$$w0rd{1}$x", ""},
		{"Opaque", "hash", "$2a$10$ABCDEF", ""},
		{"Opaque", "run.sh", "#!/bin/sh\necho ${HOME}\n", ""},
		{"Opaque", "key.json", "{\"a\": {\"b\": 1}}\n", ""},
	} {
		doubts := Values{c.key: []byte(c.value)}.Doubts(c.secretType)
		if c.saying == "" {
			require.Empty(t, doubts, c.value)
			continue
		}
		require.Len(t, doubts, 1, c.value)
		require.Contains(t, doubts[0], c.saying)
		require.Contains(t, doubts[0], c.key)
		require.NotContains(t, doubts[0], "hunter2")
	}
}
