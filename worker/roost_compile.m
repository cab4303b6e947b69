function roost_compile()
    % Run mcc on the build host. Folders and options arrive in the environment, so that they stay text.
    folders = roost_words('ROOST_FOLDER');
    options = roost_words('ROOST_MCC');
    paths = cellfun(@genpath, folders, 'UniformOutput', false);
    hidden = roost_hide_startup_files();
    cd(folders{1});
    addpath(paths{:});
    packaged = which('startup');
    cellfun(@(file) fprintf('Roost left out: %s\n', file), hidden(~strcmp(hidden, packaged)));
    if ~isempty(packaged)
        fprintf('Roost packages: %s\n', packaged);
    end
    mcc(options{:});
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
