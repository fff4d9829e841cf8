package main

import "slices"

// schedules returns some orders in which to do a graph's nodes. Which one spills least varies
// from graph to graph. It drops the nodes that no store needs.
func (g *graph) schedules() [][]*node {
	needed := g.byDemand()
	g.nodes = slices.DeleteFunc(g.nodes, func(n *node) bool { return !slices.Contains(needed, n) })
	return [][]*node{g.nodes, needed, g.greedy(1), g.greedy(2)}
}

// byDemand computes each value just before the first store that needs it.
func (g *graph) byDemand() (order []*node) {
	done := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if done[n] || n.op == load {
			return
		}
		done[n] = true
		for _, a := range n.args {
			visit(a)
		}
		order = append(order, n)
	}
	for _, n := range g.nodes {
		if n.op.stores() {
			visit(n)
		}
	}
	return order
}

// greedy always takes the node that fetches least and frees most, on the guess that the registers
// hold the values that were used last. weight is the cost of a fetch.
func (g *graph) greedy(weight int) (order []*node) {
	left, done := map[*node]int{}, map[*node]bool{}
	for _, n := range g.nodes {
		for _, a := range n.args {
			left[a]++
		}
	}
	var recent []*node
	cost := func(n *node) (c int, ready bool) {
		for _, a := range n.args {
			switch {
			case a.op != load && !done[a]:
				return 0, false
			case !slices.Contains(recent, a):
				c += weight
			case left[a] == 1:
				c--
			}
		}
		if n.op.stores() {
			c--
		} else if len(n.args) == 0 { // it only takes a register, so it waits until it is needed
			c += 4 * weight
		}
		return c, true
	}
	for waiting := slices.Clone(g.nodes); len(waiting) > 0; {
		best, least := -1, 0
		for i, n := range waiting {
			if c, ready := cost(n); ready && (best < 0 || c < least) {
				best, least = i, c
			}
		}
		n := waiting[best]
		waiting, order, done[n] = slices.Delete(waiting, best, best+1), append(order, n), true
		for _, a := range n.args {
			left[a]--
		}
		for _, used := range append(slices.Clip(n.args), n) {
			if recent = slices.DeleteFunc(recent, func(r *node) bool { return r == used }); left[used] > 0 {
				recent = append(recent, used)
			}
		}
		recent = recent[max(0, len(recent)-g.vectors):]
	}
	return order
}
