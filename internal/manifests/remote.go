package manifests

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// repository matches what Kustomize would hand to git.
var repository = regexp.MustCompile(`(?i)^(git::|(https?|ssh|file)://|github\.com[/:]|[-\w]+@[^/:]*[/:])`)

func remote(reference string) error {
	reference, _, _ = strings.Cut(reference[strings.LastIndex(reference, "@")+1:], "?")
	return fmt.Errorf("names the remote %q, and nothing is fetched; pipe kustomize build into -f -", reference)
}

// refuseRepositories looks at the fields that can name a folder. It leaves a mistake in the file to Kustomize.
func refuseRepositories(kustomization []byte) error {
	var k types.Kustomization
	_ = yaml.Unmarshal(kustomization, &k)
	//nolint:staticcheck // Kustomize still reads bases.
	for _, reference := range slices.Concat(k.Resources, k.Bases, k.Components, k.Generators, k.Transformers, k.Validators) {
		if repository.MatchString(reference) {
			return remote(reference)
		}
	}
	return nil
}

// closeNetwork takes the place of the default transport, since Kustomize fetches any file's URL through that and has no switch for it.
func (d *screenedDisk) closeNetwork() (open func()) {
	former := http.DefaultTransport
	http.DefaultTransport = d
	return func() { http.DefaultTransport = former }
}

// RoundTrip refuses.
func (d *screenedDisk) RoundTrip(request *http.Request) (*http.Response, error) {
	if d.problem == nil {
		d.refuse(d.lastKustomization, remote(request.URL.Host+request.URL.Path))
	}
	return nil, d.problem
}
