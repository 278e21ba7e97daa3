package fleet

import (
	"cmp"
	"maps"
	"time"

	"github.com/fleetline/fleetline/ingest/object/tree"
)

// workload is a Deployment with all that goes with it.
type workload struct {
	deployment, config, endpoints *object
	// retired is the ReplicaSet before the present one.
	replicaSet, retired, pod *object
}

func (c *cluster) podSpec(name string) tree.Map {
	spec, err := render(c, "podSpec", in("", name))
	c.failure = cmp.Or(c.failure, err)
	return spec
}

func (i *installation) installWorkloads() {
	c := i.own
	order := i.Perm(len(words))
	var namespace string
	for n, word := range order[:16+i.IntN(8)] {
		if n%3 == 0 {
			namespace = words[word] + "-system"
			c.create(argo, "namespace", in("", namespace, tree.Map{"labels": tree.Map{"kubernetes.io/metadata.name": namespace}}))
		}
		i.workloads = append(i.workloads, c.install(namespace, words[word]))
	}

	first := i.workloads[0].deployment
	scaler := c.create(argo, "plain", in(first.namespace(), first.named(), ofKind("autoscaling/v2", "HorizontalPodAutoscaler"),
		tree.Map{"spec": tree.Map{"minReplicas": 1, "maxReplicas": 4, "scaleTargetRef": first.reference()}}))
	i.routine(15*time.Second, 90*time.Second, func() {
		scaler.report(controllerManager, tree.Map{
			"currentReplicas": number(1), "currentMetrics": tree.Map{
				"averageUtilization": number(i.IntN(70)), "milliCPU": number(i.IntN(900)),
			},
		})
	})
	token := c.create("token-refresher", "secret", in(first.namespace(), "rotated"))
	i.routine(time.Hour, time.Minute, func() {
		token.update("token-refresher", tree.Map{"data": tree.Map{"token": filling{c: c}.Base64(600)}})
	})

	pod := c.podSpec("collect-profiles")
	cron := c.create(argo, "plain", in("operators", "collect-profiles", ofKind("batch/v1", "CronJob"),
		tree.Map{"spec": tree.Map{"schedule": "*/15 * * * *", "jobTemplate": pod}}))
	var last []*object
	i.routine(15*time.Minute, 0, func() {
		job := c.create(controllerManager, "plain",
			in("operators", "collect-profiles-"+string(number(c.clock().Unix()/60)), ofKind("batch/v1", "Job"),
				tree.Map{"owner": cron.reference(), "spec": tree.Map{"completions": 1, "template": tree.Map{"spec": pod}}}))
		cron.report(controllerManager, tree.Map{"lastScheduleTime": c.stamp(), "active": []any{job.reference()}})
		running, before := c.startPod(job, tree.Map{"job-name": job.named()}, pod), last
		last = []*object{job, running}
		i.after(9*time.Second, func() {
			running.report("kubelet", tree.Map{"phase": "Succeeded"})
			job.report(controllerManager, tree.Map{"succeeded": number(1), "completionTime": c.stamp()})
			job.tell("job-controller", "Completed", "Job completed")
			cron.report(controllerManager, tree.Map{"lastSuccessfulTime": c.stamp(), "active": nil})
			for _, o := range before {
				o.remove(0)
			}
		})
	})
}

func (c *cluster) install(namespace, name string) *workload {
	own := in(namespace, name, tree.Map{"labels": tree.Map{"app": name, "app.kubernetes.io/part-of": namespace}})
	w := &workload{config: c.create(argo, "configMap", own)}
	c.create(argo, "plain", in(namespace, name, ofKind("v1", "ServiceAccount")))
	c.create(argo, "roleBinding", own)
	if c.IntN(2) == 0 {
		c.create(argo, "secret", own)
	}
	service := c.create(argo, "service", own)
	w.endpoints = c.create(controllerManager, "endpoints", in(namespace, name+"-"+suffix(c.Rand, 5),
		tree.Map{"owner": service.reference(), "labels": tree.Map{"kubernetes.io/service-name": name}}))
	w.deployment = c.create(argo, "workload", in(namespace, name, own, tree.Map{"kind": "Deployment", "pod": c.podSpec(name)}))
	w.replicate()
	return w
}

func (w *workload) replicate() {
	d, hash := w.deployment, suffix(w.deployment.Rand, 10)
	labels, pod := maps.Clone(tree.Get[tree.Map](d.body, "metadata", "labels")), tree.Get[tree.Map](d.body, "spec", "template", "spec")
	labels["pod-template-hash"] = hash
	w.replicaSet = d.create(controllerManager, "workload",
		in(d.namespace(), d.named()+"-"+hash, tree.Map{"kind": "ReplicaSet", "owner": d.reference(), "labels": labels, "pod": pod}))
	w.pod = d.startPod(w.replicaSet, labels, pod)
}

func (c *cluster) startPod(owner *object, labels, spec tree.Map) *object {
	spec = maps.Clone(spec)
	spec["nodeName"] = c.site.name
	pod := c.create(controllerManager, "pod",
		in(owner.namespace(), owner.named()+"-"+suffix(c.Rand, 5), tree.Map{"owner": owner.reference(), "labels": labels, "pod": spec}))
	owner.tell(controllerManager, "SuccessfulCreate", "Created pod: %s", pod.named())
	c.after(3*time.Second, func() {
		var statuses []any
		for _, container := range tree.Get[[]any](spec, "containers") {
			statuses = append(statuses, tree.Map{
				"name": tree.String(container, "name"), "imageID": tree.String(container, "image"),
				"containerID": "cri-o://" + filling{c: c}.Hex(64),
				"ready":       true, "restartCount": number(0), "state": tree.Map{"running": tree.Map{"startedAt": c.stamp()}},
			})
		}
		pod.report("kubelet", tree.Map{"phase": "Running", "podIP": filling{c: c}.IP(), "containerStatuses": statuses,
			"conditions": []any{tree.Map{"type": "Ready", "status": "True", "reason": nil, "lastTransitionTime": c.stamp()}}})
		pod.tell("kubelet", "Started", "Started container main")
	})
	return pod
}

func (i *installation) rollOut(w *workload) {
	f, d, old, oldPod := filling{c: i.own}, w.deployment, w.replicaSet, w.pod
	i.steps(3*time.Second, func() {
		w.config.update(argo, tree.Map{"data": tree.Map{"revision": f.Hex(12)}})
		image := tree.Map{"name": "main", "image": "registry.example.com/platform/" + d.named() + "@sha256:" + f.Hex(64)}
		d.update(argo, tree.Map{"spec": tree.Map{"template": tree.Map{"spec": tree.Map{"containers": []any{image}}}}})
		w.replicate()
		d.tell("deployment-controller", "ScalingReplicaSet", "Scaled up replica set %s to 1", w.replicaSet.named())
	}, func() {
		d.report(controllerManager, tree.Map{"observedGeneration": d.metadata()["generation"], "replicas": number(2)})
	}, func() {
		w.endpoints.update(controllerManager, tree.Map{
			"endpoints": []any{tree.Map{"addresses": []any{f.IP()}, "conditions": tree.Map{"ready": true}, "targetRef": w.pod.reference()}},
		})
		old.update(controllerManager, tree.Map{"spec": tree.Map{"replicas": number(0)}})
		oldPod.remove(30)
		oldPod.tell("kubelet", "Killing", "Stopping container main")
	}, func() {
		oldPod.vanish()
		old.report(controllerManager, tree.Map{"replicas": number(0), "readyReplicas": nil, "availableReplicas": nil})
		d.report(controllerManager, tree.Map{"replicas": number(1)})
		if w.retired != nil {
			w.retired.remove(0)
		}
		w.retired = old
		i.application.report(argo, tree.Map{"sync": tree.Map{"revision": f.Hex(40)}})
	})
}
