package object

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestDriftIsAFieldThatIsNoLongerOurs(t *testing.T) {
	parse := func(text string) map[string]any {
		encoded, err := yaml.YAMLToJSON([]byte(text))
		require.NoError(t, err)
		return decoded(encoded).(map[string]any)
	}
	const ports = `{"f:ports": {'k:{"port":80,"protocol":"TCP"}': {.: {}, "f:port": {}, "f:name": {}}}}`
	for name, c := range map[string]struct {
		declared, set, live string
		want                bool
	}{
		"a rewritten quantity":          {"{cpu: '0.5'}", `{"f:cpu": {}}`, "{cpu: 500m}", true},
		"a field that another has set":  {"{a: 1, b: 1}", `{"f:a": {}}`, "{a: 1, b: 2}", false},
		"an atomic map with a default":  {"{m: {a: 1, off: false}}", `{"f:m": {}}`, "{m: {a: 1, b: 2}}", true},
		"a map that has lost its field": {"{m: {a: 1}}", `{"f:m": {}}`, "{m: {}}", false},
		"an empty map that was removed": {"{a: 1, m: {}}", `{"f:a": {}}`, "{a: 1}", false},
		"an empty list that merges":     {"{a: 1, l: []}", `{"f:a": {}}`, "{a: 1}", true},
		"an empty list that was filled": {"{a: 1, l: []}", `{"f:a": {}}`, "{a: 1, l: [x]}", false},
		"a key with a default":          {"{ports: [{port: 80, name: a}]}", ports, "{ports: [{port: 80, protocol: TCP, name: a}, {port: 9}]}", true},
		"an item that was removed":      {"{ports: [{port: 80, name: a}, {port: 81}]}", ports, "{ports: [{port: 80, protocol: TCP, name: a}]}", false},
		"an item that was changed":      {"{ports: [{port: 80, name: a, x: 1}]}", ports, "{ports: [{port: 80, protocol: TCP, name: a, x: 2}]}", false},
		"a set that has lost a value":   {"{s: [a, b]}", `{"f:s": {'v:"a"': {}}}`, "{s: [a]}", false},
	} {
		require.Equal(t, c.want, owned(parse(c.declared), parse(c.set), parse(c.live)), name)
	}
}

func TestOthersItemsInAnEmptyListAreDriftOnlyIfAnApplyRemovesThem(t *testing.T) {
	for theirs, want := range map[string]bool{`{"f:secrets": {}}`: false, `{"f:secrets": {".": {}, "k:{\"name\":\"x\"}": {}}}`: true} {
		o := &ownership{fields: []byte(`{"f:a": {}, "f:metadata": {}}`), others: [][]byte{[]byte(theirs)}, content: map[string]json.RawMessage{"a": []byte("1"), "secrets": []byte(`[{"name": "x"}]`)}}
		require.Equal(t, want, o.covers(map[string]any{"metadata": map[string]any{}, "a": int64(1), "secrets": []any{}}), theirs)
	}
}
