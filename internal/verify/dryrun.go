package verify

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/internal/diff"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/admissionpolicy"
)

// lacksRight tells a refusal by authorization from one by admission, which has the same code.
var lacksRight = regexp.MustCompile(`cannot (create|impersonate) resource`)

// errOtherwiseRefused marks a probe that something else has refused first.
var errOtherwiseRefused = errors.New("is refused, but not by this protection")

// refused passes only if the refusal has some of the words: one for another cause shows nothing.
func (t site) refused(ctx context.Context, name, what string, probe client.Object, words ...string) Check {
	who, err := t.dryRun(ctx, probe, words...)
	if err != nil && strings.HasPrefix(err.Error(), "could not") {
		return failed(name, err.Error())
	} else if err != nil {
		return failed(name, what+" "+err.Error())
	}
	return passed(name, what+" is refused for "+who)
}

// dryRun returns nil for a refusal that has some of the words, and otherwise the rest of a sentence about the probe.
func (t site) dryRun(ctx context.Context, probe client.Object, words ...string) (who string, _ error) {
	if probe.SetNamespace(t.ns.Name); probe.GetName() == "" {
		probe.SetGenerateName(admissionpolicy.ProbeName + "-")
	}
	kind, err := t.api.GroupVersionKindFor(probe)
	if err != nil {
		return "", err
	}
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	as, who, err := t.creatorOf(ctx, authorizationv1.ResourceAttributes{Group: resource.Group, Resource: resource.Resource})
	if err != nil {
		return "", fmt.Errorf("could not be checked: %w", err)
	}
	// Under the manager's name, an admin would be exempt from a quarantine.
	return who, outcomeOf(as.Create(ctx, probe, client.DryRunAll, client.FieldOwner(admissionpolicy.ProbeName)), who, words...)
}

func outcomeOf(answer error, who string, words ...string) error {
	switch {
	case answer == nil:
		return errors.New("is admitted for " + who)
	case slices.ContainsFunc(words, func(word string) bool { return strings.Contains(answer.Error(), word) }):
		return nil
	case apierrors.IsForbidden(answer) && lacksRight.MatchString(answer.Error()):
		return fmt.Errorf("could not be checked, since you lack a right: %w", answer)
	case apierrors.IsForbidden(answer), apierrors.IsInvalid(answer), diff.DeniedByWebhook(answer):
		return fmt.Errorf("%w: %w", errOtherwiseRefused, answer)
	default:
		return fmt.Errorf("could not be checked: %w", answer)
	}
}

// caller stands in where no subject may make a request.
const caller = "you (no subject may create one)"

// creatorOf acts as the first subject that may create the resource. Admission is the same for all, so the caller stands in if none may.
func (t site) creatorOf(ctx context.Context, request authorizationv1.ResourceAttributes) (as client.Client, who string, _ error) {
	request.Verb, request.Namespace = "create", t.ns.Name
	for _, s := range t.subjects {
		if t.ns.Locked() && s.Namespace == t.ns.Name {
			continue // The guard would answer first.
		}
		allowed, err := t.may(ctx, s, request)
		if err != nil {
			return nil, "", err
		}
		if allowed {
			as, err = t.clientOf(s)
			return as, s.String(), err
		}
	}
	return t.api, caller, nil
}

func (t *trial) clientOf(s subject) (client.Client, error) {
	config := rest.CopyConfig(t.config)
	config.Impersonate.UserName, config.Impersonate.Groups = s.identity()
	return client.New(config, client.Options{Scheme: t.api.Scheme(), Mapper: t.api.RESTMapper()})
}
