function pool = gcp(option)
    % As parfor does, it opens a pool by itself, with a worker for each core of a large node.
    pool = [];
    if ~isempty(getenv('DOUBLE_POOL'))
        pool = jsondecode(getenv('DOUBLE_POOL'));
    elseif nargin == 0 && double_auto_create().ActiveValue
        pool = parpool(parallel.cluster.Local());
    elseif nargin > 0
        assert(strcmp(option, 'nocreate'));
    end
end
