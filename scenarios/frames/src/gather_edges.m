function edges = gather_edges()
    % The parents are listed in task order, which is the order of the frames.
    parents = load('edges.mat');
    parts = cell(size(parents.label));
    for k = 1:numel(parts)
        result = load(['edges/' parents.label{k} '/returns.mat']);
        parts{k} = result.edges;
    end
    edges = cat(3, parts{:});
end
