package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/manifests"
	"github.com/zoperator/zoperator/internal/plan"
)

// notChecked is the code of a warning about what could not be read.
const notChecked = "NotChecked"

func (p *planCommand) compute(cmd *cobra.Command) (*plan.Plan, error) {
	input, former := p.sources.read(cmd), p.sources.former(p.from).read(cmd)
	notices := slices.Concat(input.Notices, former.Notices)
	compare := p.compareFiles
	if p.live {
		compare = p.compareLive
	}
	result, err := compare(cmd, former, input)
	if err != nil {
		return nil, err
	}
	for i, notice := range notices {
		if !slices.ContainsFunc(notices[:i], func(earlier manifests.Notice) bool { return earlier.Code == notice.Code }) {
			result.Warn(notice.Code, notice.Message)
		}
	}
	// A pipe into jq would hide these.
	if p.output.value != "text" {
		for _, warning := range result.Warnings {
			warn(cmd, warning.Message)
		}
	}
	return result, nil
}

func (p *planCommand) compareFiles(cmd *cobra.Command, former, input manifests.Input) (*plan.Plan, error) {
	before, fromErrors := plan.Admit(cmd.Context(), former, plan.NewWorld())
	leftOut := leftOutOf(before, former)
	after, problems := plan.Admit(cmd.Context(), input, before)
	// A mistake in the former manifests must not fail the change that mends it; input that was not read does.
	for _, problem := range fromErrors {
		if problem.Fatal {
			problems = append(problems, problem)
		}
	}
	if len(problems) > 0 {
		return plan.Refused(problems), nil
	}
	result, err := plan.Compare(before, after, p.options)
	if err != nil {
		return nil, err
	}
	result.FromErrors = fromErrors
	if leftOut = slices.DeleteFunc(leftOut, func(name string) bool { return after.Tenants[name] != nil }); len(leftOut) > 0 {
		result.Warn(notChecked, fmt.Sprintf("a deletion may be missing here, since --from has a mistake in %s. If that was applied, check with --live --prune", strings.Join(leftOut[:min(len(leftOut), 5)], ", ")))
	}
	return result, nil
}

// leftOutOf names the tenants of the input that were not admitted, and the places that could not be read at all.
func leftOutOf(world plan.World, input manifests.Input) (names []string) {
	for _, manifest := range input.Manifests {
		if manifest.Kind == "UserConfig" && world.Tenants[manifest.Name] == nil {
			names = append(names, manifest.Name)
		}
	}
	for _, problem := range input.Problems {
		names = append(names, problem.String())
	}
	return names
}

func (p *planCommand) compareLive(cmd *cobra.Command, _, input manifests.Input) (*plan.Plan, error) {
	ctx := cmd.Context()
	api, err := p.client()
	if err != nil {
		return nil, err
	}
	before, err := plan.ReadWorld(ctx, api)
	if err == nil {
		err = before.ReadStored(ctx, api, input, p.apply)
	}
	if err != nil {
		return nil, err
	}
	if p.prepare != nil {
		p.prepare(&before)
	}
	if !before.AllClusterRoles {
		cmd.PrintErrln("You may not list ClusterRoles, so the plan leaves out the cluster's role extensions, and does not check members[].clusterRole.")
	}
	sources := input.Sources // So that the manifests can be freed.
	after, problems := plan.Admit(ctx, input, before)
	if len(problems) > 0 {
		return plan.Refused(problems), nil
	}
	if !p.prune {
		after = before.Overlay(after)
	}
	if err := p.readFacts(ctx, api, &before, after, sources); err != nil {
		return nil, err
	}
	presentErr, surveyErr := before.ReadPresent(ctx, api), before.ReadSurveys(ctx, api, after)
	result, err := plan.Compare(before, after, p.options)
	if err == nil {
		err = unlessForbidden(result, presentErr, "a tenant that is paused or not ready is taken to be as its spec says")
	}
	if err == nil {
		err = unlessForbidden(result, surveyErr, "the plan does not name the exceptions that are inherited, or what blocks an adoption")
	}
	if err == nil {
		err = unlessForbidden(result, result.AddImpact(ctx, api, before), "the plan does not name what is running and would be hit")
	}
	if err == nil {
		err = unlessForbidden(result, result.AddFreed(ctx, api, before), "the plan does not say what sleep frees")
	}
	return result, err
}

func (p *planCommand) readFacts(ctx context.Context, api client.Reader, before *plan.World, after plan.World, sources []manifests.Source) error {
	if before.HasBudget() || after.HasBudget() {
		if err := before.ReadQuotas(ctx, api); err != nil {
			return err
		}
	}
	if err := before.ReadSources(ctx, api, after, sources); err != nil {
		return err
	}
	config, err := p.config()
	if err != nil {
		return err
	}
	served, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	return before.ReadServed(served)
}

// unlessForbidden turns a missing right into a warning, so that whoever may read the tenants can plan.
func unlessForbidden(result *plan.Plan, err error, consequence string) error {
	if apierrors.IsForbidden(err) {
		result.Warn(notChecked, consequence+", since "+err.Error())
		return nil
	}
	return err
}
