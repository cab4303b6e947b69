function result = roost_lodge(action, scratch, number)
    % Octave's cd rereads the whole path, which takes several times as long as a short task does. So tasks without
    % inputs take turns in one folder, to which the link `lodging` leads, and each moves its files out as it leaves.
    % One that leaves more than plain files, or has started a process that may yet write there, keeps the folder.
    persistent faults
    mlock();
    link = [scratch '/lodging'];
    [result, lacking] = readlink(link);
    if strcmp(action, 'enter')
        if lacking
            result = sprintf('%s/lodgings/%d', scratch, number);
            mkdir(result);
            symlink(result, link);
        end
        if ~strcmp(pwd(), result)
            cd(result);
        end
        faults = roost_faults_of_children();
    else
        own = sprintf('%s/tasks/%d', scratch, number);
        [names, is_gone] = readdir(result);
        names = names(~strcmp(names, '.') & ~strcmp(names, '..'));
        has_children = waitpid(-1, WNOHANG()) >= 0 || roost_faults_of_children() ~= faults;
        if is_gone || has_children || ~all(cellfun(@(name) roost_is_plain([result '/' name]), names))
            rmdir(own);
            rename(link, own);
        else
            for k = 1:numel(names)
                rename([result '/' names{k}], [own '/' names{k}]);
            end
        end
    end
end

function answer = roost_is_plain(file)
    % Octave may have put code on its path.
    found = lstat(file);
    answer = S_ISREG(found.mode) && ~strcmp(file(end - 1:end), '.m');
end

function count = roost_faults_of_children()
    % The page faults of the processes that have been waited for. Every process has some.
    stream = fopen('/proc/self/stat');
    count = fscanf(stream, '%*[^)]) %*s %*d %*d %*d %*d %*d %*d %*d %f', 1);
    fclose(stream);
end
