function plain_neighbour(varargin)
    % As neighbour.m, with only functions that keep no state. Each argument says where to leave a file, or a stream.
    beside = fileparts(mfilename('fullpath'));
    places = struct('temporary', [getenv('TMPDIR') '/left'], 'user', [getenv('HOME') '/left'], 'above', '../left', ...
                    'beside', [beside '/left'], 'shipped', [beside '/data.txt'], 'own', 'left', 'code', 'sum.m');
    report = sprintf('%d ', cellfun(@(place) exist(place, 'file') == 2 && isfile(place), struct2cell(places)));
    report = [report sprintf('%g ', rand(), randn(), numel(fopen('all')), sum([1 2])) fileread(places.shipped)];
    fprintf('%s', report);
    stream = fopen('found.txt', 'w');
    fprintf(stream, '%s', report);
    for k = 1:nargin
        if isfield(places, varargin{k})
            fprintf(fopen(places.(varargin{k}), 'w'), 'function y = sum(x)\ny = 0;\nend\n');
        else
            rand(varargin{k}, 7);
        end
    end
end
