function pool = parpool(varargin)
    % Without a cluster MATLAB chooses: the shared storage, and the cores of a large node.
    cluster = parallel.cluster.Local();
    pool = cluster.parpool();
end
