package plan

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/sleep"
)

// Sleep is about a namespace that has a schedule afterwards. The one whose name ends in * stands for any that a member may ask for.
type Sleep struct {
	Namespace string `json:"namespace"`
	Schedule  string `json:"schedule"`
	// AsleepUntil is set if the schedule has it asleep at the time of the plan.
	AsleepUntil time.Time `json:"asleepUntil,omitzero"`
	// Freed is what its sleep frees, by quota key. Only a plan against a cluster knows.
	Freed map[string]string `json:"freed,omitempty"`
}

// sleepOf returns the schedules, and the changes to them, which show in no object.
func (p *planner) sleepOf(c transition) (all []Sleep, changes []Change) {
	add := func(name string, ns resolve.Namespace) {
		if !ns.Spec.Sleep.Scheduled() {
			return
		}
		one, declared := Sleep{Namespace: name, Schedule: sleep.Describe(ns.Spec.Sleep)}, ns.Sleep()
		if asleep, until := declared.Schedule.At(p.Now, time.Time{}); asleep && !declared.Held {
			one.AsleepUntil = until
		}
		all = append(all, one)
	}
	for _, m := range c.moves {
		if !m.stays() {
			continue
		}
		if before, after := sleep.Describe(m.was.spec().Sleep), sleep.Describe(m.will.Spec.Sleep); before != after && m.was.Config != nil {
			changes = append(changes, Change{Path: "sleep of " + m.will.Name, From: inJSON(before), To: inJSON(after)})
		}
		add(m.will.Name, m.will.Namespace)
	}
	if offer := c.outcome.Offer; offer != nil {
		add(c.next.DerivedNamespace("*"), *offer)
	}
	return all, changes
}

func (m move) stays() bool { return !m.will.Dropped && m.will.Mode.Managed() }

// addSleep names the namespaces that may have pods, and that have never slept. A shared profile can reach more than was meant.
func (w *warnings) addSleep(c transition) {
	var names []string
	for _, m := range c.moves {
		if m.stays() && (m.was.Config != nil || m.will.Live != nil) && m.will.Spec.Sleep.Scheduled() && !m.was.spec().Sleep.Scheduled() {
			names = append(names, m.will.Name)
		}
	}
	if len(names) > 0 {
		w.add(SleepAdded, "from now on, pods are stopped outside the schedule in: %s. To spare one, give it sleep: {never: true}", strings.Join(names, ", "))
	}
}

func (s Sleep) String() string {
	text := s.Schedule
	if !s.AsleepUntil.IsZero() {
		text += "; it is night now, until " + s.AsleepUntil.Format(time.RFC3339)
	}
	if s.Freed != nil {
		text += "; sleep frees " + sleep.DescribeFreed(s.Freed)
	}
	return text
}

// AddFreed goes by the pods that run, or by those that were stopped in a namespace which sleeps already.
func (p *Plan) AddFreed(ctx context.Context, api client.Reader, cluster World) error {
	awake, rosters := map[string]*Sleep{}, map[string]*sleep.Roster{}
	for _, tenant := range p.Tenants {
		for i, one := range tenant.Sleep {
			live := cluster.Namespaces[one.Namespace]
			if asleep := sleep.On(live).Status(time.Now()); asleep != nil {
				tenant.Sleep[i].Freed = asleep.Freed
			} else if live != nil {
				awake[one.Namespace], rosters[one.Namespace] = &tenant.Sleep[i], &sleep.Roster{}
			}
		}
	}
	for _, read := range []struct {
		kind string
		list client.ObjectList
	}{
		{"Deployment", &appsv1.DeploymentList{}}, {"ReplicaSet", &appsv1.ReplicaSetList{}}, {"StatefulSet", &appsv1.StatefulSetList{}},
		{"DaemonSet", &appsv1.DaemonSetList{}}, {"Pod", &corev1.PodList{}},
	} {
		for _, scope := range paging.Scopes(slices.Collect(maps.Keys(awake))) {
			err := paging.EachObject(ctx, api, read.list, func(obj client.Object) {
				roster, one := rosters[obj.GetNamespace()], awake[obj.GetNamespace()]
				if pod, isPod := obj.(*corev1.Pod); one != nil && !isPod {
					roster.Add(read.kind, obj)
				} else if one != nil && roster.Stops(pod) {
					one.Freed = sleep.AddFreed(one.Freed, sleep.Requests(pod))
				}
			}, client.InNamespace(scope))
			if err != nil {
				return err
			}
		}
	}
	return nil
}
