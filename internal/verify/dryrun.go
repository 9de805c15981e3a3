package verify

import (
	"context"
	"regexp"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// probeName is the name of every probe, and a value that no list is expected to hold.
const probeName = "zoperator-verify"

// lacksRight tells a refusal by authorization from one by admission, which has the same code.
var lacksRight = regexp.MustCompile(`cannot (create|impersonate) resource`)

// pod returns one that Pod Security admits at any level, but for the change.
func pod(change func(*corev1.PodSpec)) *corev1.Pod {
	probe := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Name: "probe", Image: probeName + ".invalid/probe",
		SecurityContext: &corev1.SecurityContext{
			RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}}}}
	change(&probe.Spec)
	return probe
}

// refused passes only if the refusal has some of the words: one for another cause shows nothing.
func (t site) refused(ctx context.Context, name, what string, probe client.Object, words ...string) Check {
	probe.SetNamespace(t.ns.Name)
	probe.SetGenerateName(probeName + "-")
	as, who, err := t.creatorOf(ctx, probe)
	if err != nil {
		return judged(name, nil, err, "")
	}
	err = as.Create(ctx, probe, client.DryRunAll)
	switch {
	case err == nil:
		return failed(name, what+" is admitted for "+who)
	case slices.ContainsFunc(words, func(word string) bool { return strings.Contains(err.Error(), word) }):
		return passed(name, what+" is refused for "+who)
	case apierrors.IsForbidden(err) && lacksRight.MatchString(err.Error()):
		return failed(name, "could not be checked, since you lack a right: "+err.Error())
	default:
		return failed(name, what+" is refused, but not by this protection: "+err.Error())
	}
}

// creatorOf acts as the first subject that may create the object. Admission is the same for all, so the caller stands in if none may.
func (t site) creatorOf(ctx context.Context, object client.Object) (as client.Client, who string, _ error) {
	kind, err := t.api.GroupVersionKindFor(object)
	if err != nil {
		return nil, "", err
	}
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	for _, s := range t.subjects {
		if t.ns.Locked() && s.Namespace == t.ns.Name {
			continue // The guard would answer first.
		}
		allowed, err := t.may(ctx, s, authorizationv1.ResourceAttributes{Verb: "create", Group: resource.Group, Resource: resource.Resource, Namespace: t.ns.Name})
		if err != nil {
			return nil, "", err
		}
		if allowed {
			as, err = t.clientOf(s)
			return as, s.String(), err
		}
	}
	return t.api, "you (no subject may create one)", nil
}

func (t *trial) clientOf(s subject) (client.Client, error) {
	config := rest.CopyConfig(t.config)
	config.Impersonate.UserName, config.Impersonate.Groups = s.identity()
	return client.New(config, client.Options{Scheme: t.api.Scheme(), Mapper: t.api.RESTMapper()})
}
