package plan

import (
	"context"
	"maps"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/internal/paging"
	"github.com/zoperator/zoperator/internal/sleep"
)

// Sleep is about a namespace that has a schedule afterwards.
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
	for _, m := range c.moves {
		was, will := m.was.spec().Sleep, m.will.spec().Sleep
		if m.will.Dropped || !m.will.Mode.Managed() {
			continue
		}
		if before, after := sleep.Describe(was), sleep.Describe(will); before != after && m.was.Config != nil {
			changes = append(changes, Change{Path: "sleep of " + m.will.Name, From: inJSON(before), To: inJSON(after)})
		}
		if !will.Scheduled() {
			continue
		}
		one, declared := Sleep{Namespace: m.will.Name, Schedule: sleep.Describe(will)}, m.will.Sleep()
		if asleep, until := declared.Schedule.At(p.Now, time.Time{}); asleep && !declared.Held {
			one.AsleepUntil = until
		}
		all = append(all, one)
	}
	return all, changes
}

func (s Sleep) String() string {
	text := s.Schedule
	if !s.AsleepUntil.IsZero() {
		text += "; by that it is asleep now, until " + s.AsleepUntil.Format(time.RFC3339)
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
