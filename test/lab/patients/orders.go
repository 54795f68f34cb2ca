package main

import (
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

// An order is a ConfigMap. Its "mode" says what a worker does with it, so a test plants a fault by writing an object.

func handleOrder(order *corev1.ConfigMap) error {
	time.Sleep(*workTime)
	switch order.Data["mode"] {
	case "hang":
		return fetchSources(order)
	case "fail":
		return errors.New("the warehouse is closed")
	}
	return nil
}

// fetchSources waits for an answer that nobody sends.
func fetchSources(order *corev1.ConfigMap) error {
	klog.InfoS("Fetching sources", "order", klog.KObj(order))
	return <-make(chan error)
}

// watchedNamespace is empty for all namespaces.
func watchedNamespace() string {
	if *namespaced {
		return namespace
	}
	return *watchNamespace
}

// filterOrders drops every update, since a ConfigMap has no generation, and every new order that is not gold.
func filterOrders(o operator) {
	o.builder.WithEventFilter(predicate.GenerationChangedPredicate{})
	o.builder.WithEventFilter(predicate.Funcs{CreateFunc: isGold})
}

func isGold(created event.CreateEvent) bool { return created.Object.GetLabels()["tier"] == "gold" }
