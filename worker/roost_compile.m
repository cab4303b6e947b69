function roost_compile()
    % Run mcc on the build host. Folders and options arrive in the environment, so that they stay text.
    folders = roost_words('ROOST_FOLDER');
    options = roost_words('ROOST_MCC');
    paths = cellfun(@genpath, folders, 'UniformOutput', false);
    cd(folders{1});
    addpath(paths{:});
    mcc(options{:});
end

function words = roost_words(name)
    words = cell(1, str2double(getenv([name '_COUNT'])));
    for k = 1:numel(words)
        words{k} = getenv(sprintf('%s_%d', name, k));
    end
end
