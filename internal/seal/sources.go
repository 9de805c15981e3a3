package seal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/zoperator/zoperator/internal/textfile"
)

// Sources are where values come from, written as for kubectl create secret.
type Sources struct {
	Literals, Files, EnvFiles []string
}

// Values are the keys of a Secret, with their bytes. No error quotes a value.
type Values map[string][]byte

// Read gathers all values. The path - stands for stdin.
func (s Sources) Read(stdin io.Reader) (Values, error) {
	if s.usesOfStdin() > 1 {
		return nil, errors.New("only one source can read standard input")
	}
	values := Values{}
	for i, literal := range s.Literals {
		if err := values.addPair(literal); err != nil {
			return nil, fmt.Errorf("--from-literal number %d: %w", i+1, err)
		}
	}
	for _, source := range s.Files {
		if err := values.addFile(source, stdin); err != nil {
			return nil, fmt.Errorf("--from-file %s: %w", source, err)
		}
	}
	for _, path := range s.EnvFiles {
		if err := values.addEnvFile(path, stdin); err != nil {
			return nil, fmt.Errorf("--from-env-file %s: %w", path, err)
		}
	}
	if len(values) == 0 {
		return nil, errors.New("there is nothing to seal: the sources hold no key")
	}
	return values, nil
}

func (s Sources) usesOfStdin() (uses int) {
	for _, source := range s.Files {
		if _, path, _ := strings.Cut(source, "="); path == "-" {
			uses++
		}
	}
	for _, path := range s.EnvFiles {
		if path == "-" {
			uses++
		}
	}
	return uses
}

func (v Values) add(key string, value []byte) error {
	switch _, repeated := v[key]; {
	case len(validation.IsConfigMapKey(key)) > 0:
		return errors.New("a key may hold only letters, digits, '-', '_' and '.'")
	case repeated:
		return fmt.Errorf("the key %q is given twice", key)
	case len(value) > largestValue:
		return fmt.Errorf("the value of %q is larger than the limit of %d KiB", key, largestValue>>10)
	case len(v) == mostKeys:
		return fmt.Errorf("a secret may have at most %d keys", mostKeys)
	case v.size()+len(value) > corev1.MaxSecretSize:
		return fmt.Errorf("the value of %q takes the secret past the limit of %d KiB that Kubernetes sets", key, corev1.MaxSecretSize>>10)
	}
	v[key] = value
	return nil
}

func (v Values) size() (size int) {
	for _, value := range v {
		size += len(value)
	}
	return size
}

func (v Values) addPair(pair string) error {
	key, value, found := strings.Cut(pair, "=")
	if !found {
		return errors.New("must be KEY=VALUE")
	}
	return v.add(key, []byte(value))
}

func (v Values) addFile(source string, stdin io.Reader) error {
	key, path, named := strings.Cut(source, "=")
	if !named {
		key, path = filepath.Base(source), source
	}
	if path == "-" && !named {
		return errors.New("standard input needs a key: write KEY=-")
	}
	if entries, err := os.ReadDir(path); err == nil && !named {
		return v.addFolder(path, entries)
	}
	content, err := read(path, stdin, largestValue)
	if err != nil {
		return err
	}
	return v.add(key, content)
}

func (v Values) addFolder(dir string, entries []os.DirEntry) error {
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			continue
		} else if err == nil && !info.Mode().IsRegular() {
			// A pipe or a device that nobody asked for might never end.
			return fmt.Errorf("%s: is not a regular file", entry.Name())
		}
		content, err := read(path, nil, largestValue)
		if err == nil {
			err = v.add(entry.Name(), content)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	return nil
}

// addEnvFile takes all after the first = as the value.
func (v Values) addEnvFile(path string, stdin io.Reader) error {
	content, err := read(path, stdin, largestEnvFile)
	if err != nil {
		return err
	}
	if content, err = textfile.Decode(content); err != nil {
		return err
	}
	for i, raw := range strings.Split(string(content), "\n") {
		line := strings.TrimLeft(raw, " \t")
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		err := v.addPair(strings.TrimPrefix(line, "export "))
		if _, value, _ := strings.Cut(line, "="); err == nil {
			err = checkClear(value)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

// checkClear refuses what a shell would drop and kubectl would keep: a wrong guess cannot be seen once sealed.
func checkClear(value string) error {
	var unclear string
	switch {
	case strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'"):
		unclear = "starts with a quote"
	case value != strings.TrimSpace(value):
		unclear = "starts or ends with a space"
	case strings.Contains(value, " #") || strings.Contains(value, "\t#"):
		unclear = "ends in a comment"
	default:
		return nil
	}
	return fmt.Errorf("the value %s, which may or may not belong to it; remove that, or use --from-literal", unclear)
}

func read(path string, stdin io.Reader, limit int64) ([]byte, error) {
	if path == "-" {
		return textfile.ReadAtMost(stdin, limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return textfile.ReadAtMost(file, limit)
}
