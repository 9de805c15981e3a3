package manifests

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// decode reads YAML as kubectl does, and also returns the repeated fields.
func (d *document) decode() (value any, repeated *repeats, err error) {
	encoded := d.text
	if !d.isJSON {
		if encoded, repeated, err = d.toJSON(); err != nil {
			return nil, nil, err
		}
	}
	duplicates, err := kjson.UnmarshalStrict(encoded, &value, kjson.DisallowDuplicateFields)
	if err != nil {
		return nil, nil, errors.New("holds a number that is out of range")
	}
	// The decoder lists only the first hundred, which may all be in objects of other kinds.
	if len(duplicates) > 0 {
		repeated = repeatsInJSON(encoded)
	}
	return value, repeated, nil
}

func (d *document) toJSON() (encoded []byte, repeated *repeats, err error) {
	if d.syntaxError != nil {
		// kubectl's parser names the line of the mistake, and the measuring one only that of its block.
		return nil, nil, d.explain(cmp.Or(yamlv2.Unmarshal(d.text, &undecoded{}), d.syntaxError))
	}
	if encoded, err = yaml.YAMLToJSONStrict(d.text); err == nil {
		return encoded, nil, nil
	}
	// The strict parser names no path, and also objects to a key that overrides a merged one.
	var root yamlv3.Node
	if encoded, err = yaml.YAMLToJSON(d.text); err == nil {
		err = yamlv3.Unmarshal(d.text, &root)
	}
	if err != nil {
		return nil, nil, d.explain(err)
	}
	return encoded, repeatsInYAML(&root), nil
}

// undecoded has a document parsed with no alias expanded.
type undecoded struct{}

func (*undecoded) UnmarshalYAML(func(any) error) error { return nil }

var locatedError = regexp.MustCompile(`^yaml: line (\d+): (.*)$`)

// explain passes on only syntax errors, as the parser's others quote the input, which may be a secret.
func (d *document) explain(err error) error {
	if match := locatedError.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1])
		return fmt.Errorf("is not valid YAML at line %d: %s", d.linesBefore+line, match[2])
	}
	return fmt.Errorf("is not valid YAML from line %d on; look for a tab, a control character, or a value that starts with *, ! or { and needs quotes", d.linesBefore+1)
}
