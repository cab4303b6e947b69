function roost_compile()
    % Run mcc on the build host. Folders and options arrive in the environment, so that they stay text.
    options = roost_words('ROOST_MCC');
    app = getenv('ROOST_APP');
    hidden = roost_hide_startup_files();
    addpath([app '/roost_worker']);
    if ~isempty(getenv('ROOST_BUILD'))
        roost_add_folders(app);
        cd(getenv('ROOST_BUILD_FOLDER'));
        evalin('base', [getenv('ROOST_BUILD') ';']);
    end
    cd(app);
    roost_add_folders(app);
    packaged = which('startup');
    cellfun(@(file) fprintf('Roost left out: %s\n', file), hidden(~strcmp(hidden, packaged)));
    if ~isempty(packaged)
        fprintf('Roost packages: %s\n', packaged);
    end
    mcc(options{:});
end

function roost_add_folders(app)
    % mcc would put a folder of the app first if it were not on the path at all.
    [first, last] = roost_search_path(app);
    first = [{[app '/roost_worker']}, first];
    last = [last, setdiff(regexp(genpath(app), '[^:]+', 'match'), [first, last])];
    if ~isempty(last)
        addpath(last{:}, '-end');
    end
    addpath(first{:});
end

function files = roost_hide_startup_files()
    % mcc packages the first startup.m on the path, which would then run in every task. MATLAB needs its own folders.
    files = {};
    for folder = strsplit(path(), pathsep())
        file = [folder{1} '/startup.m'];
        if startsWith(file, '/') && isfile(file) && ~startsWith(file, [matlabroot() '/'])
            rmpath(folder{1});
            files{end + 1} = file;
        end
    end
end

function words = roost_words(name)
    words = cell(1, str2double(getenv([name '_COUNT'])));
    for k = 1:numel(words)
        words{k} = getenv(sprintf('%s_%d', name, k));
    end
end
