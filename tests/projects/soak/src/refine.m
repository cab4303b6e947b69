function value = refine(n)
    note = attempt('refine');
    parent = load(sprintf('draw/n=%d/returns.mat', n));
    note(sprintf('saw %d', parent.square));
    value = parent.square + parent.noise * rand();
    note('right');
end
