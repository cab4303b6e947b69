function problems = roostPoolReport(pool, asked)
    % Print a pool's workers on each host and their CPU masks, and say how that differs from the request.
    %
    % roostPoolReport() looks at the current pool, which in a batch job is the job's own.
    % roostPoolReport(pool, 128) also says how many workers you asked for.
    if nargin < 1 || isempty(pool)
        pool = gcp('nocreate');
    end
    if isempty(pool)
        error('roost:noPool', 'Expected a pool, found none. Call parpool first, or give batch the option Pool.');
    end
    if nargin < 2
        asked = pool.NumWorkers;
    end
    places = fetchOutputs(parfevalOnAll(pool, @place, 1), 'UniformOutput', false);
    places = [places{:}];
    hosts = unique({places.host});
    threads = pool.Cluster.NumThreads;

    problems = {};
    if numel(places) < asked
        problems{end + 1} = sprintf('Expected %d workers, found %d on %d hosts.', asked, numel(places), numel(hosts));
    end
    each = procs_per_node(pool.Cluster);
    if each > 0 && numel(hosts) > ceil((numel(places) + 1) / each)  % a batch job has one more, as its client
        problems{end + 1} = sprintf('Expected %d workers a host, found %d on %d hosts.', ...
                                    each, numel(places), numel(hosts));
    end
    for k = 1:numel(hosts)
        own = places(strcmp({places.host}, hosts{k}));
        masks = unique({own.mask});
        fprintf('%s: %d workers, on CPUs %s\n', hosts{k}, numel(own), strjoin(masks, '; '));
        due = min(numel(own) * threads, count_cpus({own(1).usable}));
        if count_cpus(masks) < due
            problems{end + 1} = sprintf('Expected %d CPUs for %d workers on %s, found %d. Try UseBindToCore = false.', ...
                                        due, numel(own), hosts{k}, count_cpus(masks));
        end
    end
    if max([places.threads]) > threads
        problems{end + 1} = sprintf('Expected %d threads a worker, found %d. Set NumThreads.', ...
                                    threads, max([places.threads]));
    end
    if isempty(problems)
        fprintf('The pool is as asked.\n');
    else
        fprintf('%s\n', problems{:});
    end
end

function found = place()
    host = getenv('COMPUTERNAME');
    if isempty(host)
        [~, host] = system('hostname');
    end
    found = struct('host', strtrim(host), 'mask', mask_of('self'), 'usable', mask_of('1'), ...
                   'threads', maxNumCompThreads());
end

function mask = mask_of(process)
    % Only Linux tells. Elsewhere it is empty, and nothing is said of CPUs.
    mask = '';
    stream = fopen(['/proc/' process '/status']);
    if stream >= 0
        status = fread(stream, 16384, 'char=>char')';
        fclose(stream);
        mask = char(regexp(status, 'Cpus_allowed_list:\s*(\S+)', 'tokens', 'once'));
    end
end

function count = count_cpus(masks)
    ranges = regexp(strjoin(masks, ','), '[\d-]+', 'match');
    cpus = cell(size(ranges));
    for k = 1:numel(ranges)
        ends = str2double(strsplit(ranges{k}, '-'));
        cpus{k} = ends(1):ends(end);
    end
    count = numel(unique([cpus{:}]));
end

function each = procs_per_node(cluster)
    try
        each = str2double(num2str(cluster.AdditionalProperties.ProcsPerNode));
    catch
        each = 0;  % it is not set, or the cluster is of a kind that has no such properties
    end
end
