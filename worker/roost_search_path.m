function [first, last, off, tops] = roost_search_path(app)
    % The folders that go before the engine's own, after them, and nowhere; and those that the settings name.
    % Each line of ROOST_PATH is a sign and a folder, which is absolute or lies in the app:
    %   +  the folder     *  the folder and its subfolders     -  but not this one of them, nor its own
    %   >  goes last      !  stays off the path
    [first, last, off, tops] = deal({});
    for line = regexp(getenv('ROOST_PATH'), '[^\n]+', 'match')
        folder = line{1}(2:end);
        if folder(1) ~= '/'
            folder = regexprep([app '/' folder], '/\.$', '');
        end
        switch line{1}(1)
            case {'+', '*'}
                tops{end + 1} = folder;
                before = numel(first);
                first = [first, roost_expand(folder, line{1}(1) == '*')];
            case '-'
                is_below = strncmp(strcat(first, '/'), [folder '/'], numel(folder) + 1);
                first(is_below & (1:numel(first)) > before) = [];
            case '>'
                last{end + 1} = folder;
            case '!'
                off{end + 1} = folder;
        end
    end
    [~, places] = unique(first, 'first');
    first = first(sort(places));
    first = first(~ismember(first, [last off]));
    last = last(~ismember(last, off));
end

function folders = roost_expand(folder, with_subfolders)
    % Hidden folders hold no code that anybody means to run.
    folders = {folder};
    if with_subfolders
        every = genpath(folder);
        ends = [0, find([every pathsep()] == pathsep())];
        for k = 2:numel(ends) - 1
            below = every(ends(k) + 1:ends(k + 1) - 1);
            if ~isempty(below) && isempty(strfind(below(numel(folder) + 1:end), '/.'))
                folders{end + 1} = below;
            end
        end
    end
end
